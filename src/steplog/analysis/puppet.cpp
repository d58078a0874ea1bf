#include "steplog/analysis/puppet.hpp"

#include "steplog/analysis/cut.hpp"

namespace steplog::detail {

Puppet::Puppet(Setup setup) : setup_(std::move(setup)) {
  if (!setup_.replay.empty()) remember(setup_.replay);
  launch(logs_.empty() ? 0 : logs_[0].first);
  first_index_ = index_;
}

void Puppet::remember(const Path& log) {
  LogReader reader(log);
  reader.seek(~std::uint64_t{0});
  throw_if_damaged(reader);
  std::erase_if(logs_, [&](const Known& known) { return known.first >= reader.start().index; });
  logs_.push_back({log, reader.start().index, reader.position()});
}

void Puppet::launch(std::uint64_t near_step) {
  const auto known =
      std::find_if(logs_.rbegin(), logs_.rend(), [&](const Known& k) { return k.first <= near_step; });
  Request request;
  request.source = Source::defaults;
  request.seed = setup_.seed.value_or(0);
  followed_end_.reset();
  if (known != logs_.rend()) {
    request = replay_request(known->log);
    if (!setup_.keeps_log) request.start_from = near_step;
    followed_end_ = known == logs_.rbegin() ? known->end : (known - 1)->first;
  }
  recording_ = folder_ / cat(++launches_, ".steplog");
  request.record = path_for_game(recording_);
  request.keep_going = true;
  request.channel = Channel::inherited;
  game_.emplace(setup_.game, request);
  ask({});
}

Answer Puppet::ask(const Order& order) {
  std::optional<Answer> answer = game_->ask(order);
  if (!answer) {
    ending_ = game_->finish();
    const Finding& finding = ending_->reply.finding;
    const bool told = finding.verdict != Verdict::match;
    throw Error(Errc::io,
                told ? cat(to_string(finding.verdict), ": ", finding.message) : "the game has ended");
  }
  if (!answer->error.empty()) throw Error(Errc::invalid_argument, answer->error);
  index_ = answer->next_index;
  return std::move(*answer);
}

Answer Puppet::step(std::uint64_t count, const Value& input) {
  if (input.empty() && followed_end_ && count > *followed_end_ - index_) {
    if (count <= logs_.back().end - index_) return seek(index_ + count);
    throw Error(Errc::invalid_argument,
                cat("the log ends before step ", logs_.back().end, "; give an input to go on from there"));
  }
  Order order;
  order.kind = Order::Kind::step;
  order.count = count;
  order.input = input;
  Answer answer = ask(order);
  if (!input.empty() && count != 0) followed_end_.reset();
  return answer;
}

Answer Puppet::seek(std::uint64_t target) {
  const std::uint64_t end = followed_end_ ? logs_.back().end : index_;
  if (target < first_index_ || target > end) {
    throw Error(Errc::invalid_argument,
                cat("cannot seek to ", target, ": the timeline is from ", first_index_, " to ", end));
  }
  constexpr std::uint64_t worth_a_jump = 8192;
  const bool is_far =
      followed_end_ && (target > *followed_end_ || (!setup_.keeps_log && target - index_ > worth_a_jump));
  if (target < index_ || is_far) {
    stop();
    if (!followed_end_) remember(recording_);
    launch(target);
  }
  return step(target - index_, {});
}

Image Puppet::frame(int width, int height, const View& view) {
  Image image(width, height);
  const Answer answer = ask({Order::Kind::frame, 0, {}, width, height, view});
  if (answer.pixels.size() != image.pixels().size_bytes())
    throw Error(Errc::damaged, "the game sent a frame of the wrong size");
  std::memcpy(static_cast<void*>(image.pixels().data()), answer.pixels.data(), answer.pixels.size());
  return image;
}

void Puppet::stop() {
  const GameRun run = game_->finish();
  if (!run.reply.record_error.empty()) throw Error(Errc::io, run.reply.record_error);
}

Path Puppet::finish() {
  stop();
  return recording_;
}

}  // namespace steplog::detail
