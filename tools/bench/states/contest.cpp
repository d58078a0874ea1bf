#include "contest.hpp"

#include "session/peers/peer_impl.hpp"
#include "session/session_impl.hpp"

namespace bench {

SessionImpl& Contest::add_session(const std::string& name, const StateRef& state, Options options,
                                  const RunMode& mode) {
  options.game = "contest";
  options.clock = {60, 60};
  const auto session = std::make_shared<SessionImpl>(std::move(options), inspect_build, mode);
  session->start(state);
  add(name, [session, state] {
    std::uint32_t buttons = 0;
    LastCall unused = nullptr;
    session->begin_step(InputRef::to(buttons), unused);
    session->end_step(state);
  });
  finishes_.emplace_back([session] { return session->finish(); });
  return *session;
}

void Contest::add_recording(const std::string& name, const StateRef& state, Detail detail) {
  add_session(name, state, {.record = scratch(name), .overwrite = true, .detail = detail});
}

void Contest::add_watched_recording(const std::string& name, const StateRef& state, bool updates_in_step) {
  const auto session = std::make_shared<SessionImpl>(
      Options{.game = "contest", .clock = {60, 60}, .record = scratch(name), .overwrite = true},
      inspect_build);
  const auto begin = [session, state, buttons = std::make_shared<std::uint32_t>()] {
    LastCall unused = nullptr;
    session->begin_step(InputRef::to(*buttons), unused, &state);
  };
  session->start(state);
  if (updates_in_step) begin();
  add(name, [=] {
    if (!updates_in_step) begin();
    session->end_step(state);
    if (updates_in_step) begin();
  });
  finishes_.emplace_back([=] {
    if (updates_in_step) session->end_step(state);
    return session->finish();
  });
}

void Contest::add_remembering(const std::string& name, const StateRef& state, bool records, bool has_peer) {
  SessionImpl& session = add_session(
      name, state, {.record = records ? scratch(name) : Path(), .overwrite = true, .recent_steps = 120});
  if (has_peer)
    peers_.push_back(std::make_shared<PeerImpl>(session, steplog::detail::default_peer_state_bytes));
}

void Contest::add_replay(const std::string& name, const StateRef& state, const std::string& recorded,
                         const RunMode& mode) {
  add_session(name, state, {.replay = scratch(recorded)}, mode);
}

void Contest::run(benchmark::State& loop, const std::function<void()>& update) {
  Random random;
  for (int step = 0; step < steps; ++step) {
    update();
    random.shuffle(contenders_);
    for (Contender& contender : contenders_) {
      warm_up_();
      const Time::time_point start = Time::now();
      contender.run();
      contender.ns.push_back(ns_since(start));
    }
  }
  for (const auto& finish : finishes_) require_match(finish());
  for (const Contender& contender : contenders_)
    loop.counters[contender.name] = *std::min_element(contender.ns.begin(), contender.ns.end());
}

double ns_to_explain_desync(const Value& state) {
  const Sketch peers = make_sketch(state, encode(1));
  const Time::time_point start = Time::now();
  if (compare_sketches(make_sketch(state, encode(2)), peers, state, encode(2)).fields.size() != 1)
    throw std::runtime_error("the sketches do not give the one difference");
  return ns_since(start);
}

}  // namespace bench
