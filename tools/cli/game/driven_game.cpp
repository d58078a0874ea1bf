#include "cli/game/driven_game.hpp"

#include "cli/logs/reading.hpp"

namespace steplog::cli {

DrivenGame::DrivenGame(Setup setup) : setup_(std::move(setup)) {
  if (!setup_.replay.empty()) remember(setup_.replay);
  launch(logs_.empty() ? 0 : logs_[0].first);
  first_index_ = index_;
}

void DrivenGame::remember(const Path& log) {
  LogReader reader(log);
  reader.seek(all_steps);
  throw_if_damaged(reader);
  std::erase_if(logs_, [&](const Known& known) { return known.first >= reader.start().index; });
  logs_.push_back({log, reader.start().index, reader.position()});
}

void DrivenGame::launch(std::uint64_t near_step) {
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
  recording_ = folder_ / fmt::format("{}.steplog", ++launches_);
  request.record = path_for_game(recording_);
  request.keep_going = true;
  request.channel = child_channel_descriptor();
  game_.emplace(setup_.game, request);
  ask({});
}

DriveResponse DrivenGame::ask(const DriveCommand& command) {
  std::optional<DriveResponse> response = game_->ask(command);
  if (!response) {
    ending_ = game_->finish();
    const Finding& finding = ending_->reply.finding;
    const bool told = finding.verdict != Verdict::match;
    throw Error(Errc::io, told ? fmt::format("{}: {}", to_string(finding.verdict), finding.message)
                               : "the game has ended");
  }
  if (!response->error.empty()) reject(response->error);
  index_ = response->next_index;
  return std::move(*response);
}

DriveResponse DrivenGame::step(std::uint64_t count, const Value& input) {
  if (input.empty() && followed_end_ && count > *followed_end_ - index_) {
    if (count <= logs_.back().end - index_) return seek(index_ + count);
    reject(fmt::format("the log ends before step {}; give an input to go on from there", logs_.back().end));
  }
  DriveCommand command;
  command.kind = DriveCommand::Kind::step;
  command.count = count;
  command.input = input;
  DriveResponse response = ask(command);
  if (!input.empty() && count != 0) followed_end_.reset();
  return response;
}

DriveResponse DrivenGame::seek(std::uint64_t target) {
  const std::uint64_t end = followed_end_ ? logs_.back().end : index_;
  if (target < first_index_ || target > end) {
    reject(fmt::format("cannot seek to {}: the timeline is from {} to {}", target, first_index_, end));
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

DriveResponse DrivenGame::state() {
  DriveCommand command;
  command.kind = DriveCommand::Kind::state;
  return ask(command);
}

// The game's present recording lacks the step if it has begun just after it.
Value DrivenGame::last_input() const {
  std::vector<Path> logs{recording_};
  for (auto known = logs_.rbegin(); known != logs_.rend(); ++known) logs.push_back(known->log);
  for (const Path& path : logs) {
    LogReader log(path);
    if (log.start().index >= index_) continue;
    log.seek(index_ - 1);
    if (Entry entry; log.next(entry)) return std::move(entry.input);
  }
  reject("there is no input before the first step");
}

Image DrivenGame::frame(int width, int height, const View& view) {
  Image image(width, height);
  const DriveResponse response = ask({DriveCommand::Kind::frame, 0, {}, width, height, view});
  if (response.pixels.size() != image.pixels().size_bytes())
    throw Error(Errc::damaged, "the game sent a frame of the wrong size");
  std::memcpy(static_cast<void*>(image.pixels().data()), response.pixels.data(), response.pixels.size());
  return image;
}

void DrivenGame::stop() { throw_if_recording_failed(game_->finish()); }

Path DrivenGame::finish() {
  stop();
  return recording_;
}

}  // namespace steplog::cli
