#pragma once

#include <functional>

#include "../baseline.hpp"
#include "session/run_config.hpp"
#include "writers.hpp"

namespace steplog::detail {
class PeerImpl;
class SessionImpl;
}  // namespace steplog::detail

namespace bench {

/// Times several ways of hashing one changing state. After each update they run in a shuffled order, each
/// with the state in the cache as an update leaves it. Each gets a counter, which is the least of its times.
class Contest {
 public:
  static constexpr int steps = 200;

  explicit Contest(std::function<void()> warm_up) : warm_up_(std::move(warm_up)) {}

  void add(std::string name, std::function<void()> run) {
    contenders_.push_back({std::move(name), std::move(run), {}});
  }

  /// Adds a whole step of a Session that records to a file, with the default options but for `detail`.
  void add_recording(const std::string& name, const StateRef& state, Detail detail = Options().detail);
  /// Does the same at the default detail, with the state given to `begin_step` too. The update comes inside
  /// the step, or else between steps, so that each gets a note.
  void add_watched_recording(const std::string& name, const StateRef& state, bool updates_in_step);
  /// Adds a whole step of a Session that remembers its recent steps. It records if `records`, and has a Peer
  /// if `has_peer`.
  void add_remembering(const std::string& name, const StateRef& state, bool records, bool has_peer);
  /// Adds a whole step of a Session that verifies the log that `add_recording` made under the name
  /// `recorded`.
  void add_replay(const std::string& name, const StateRef& state, const std::string& recorded,
                  const RunMode& mode = {});

  void run(benchmark::State& loop, const std::function<void()>& update);

 private:
  struct Contender {
    std::string name;
    std::function<void()> run;
    std::vector<double> ns;
  };

  SessionImpl& add_session(const std::string& name, const StateRef& state, Options options,
                           const RunMode& mode = {});

  std::function<void()> warm_up_;
  std::vector<Contender> contenders_;
  std::vector<std::function<Result()>> finishes_;
  std::vector<std::shared_ptr<PeerImpl>> peers_;
};

/// Returns the time of all that one side does about a desync: making a sketch, and reading the peer's.
double ns_to_explain_desync(const Value& state);

/// Measures a State that has `update` and `write`: steplog's steps, and three other ways to a hash.
template <class State>
void whole_contest(benchmark::State& loop) {
  Warmer warmer;
  {
    State state;
    Contest first([] {});
    first.add_recording("first", StateRef::to(state), Detail::hash);
    first.run(loop, [&] { state.update(); });
  }
  State state;
  HandHash hand;
  MessagePackHash message_pack;
  CerealHasher cereal;
  Contest contest([&] { warmer(state); });
  contest.add("hand", [&] { benchmark::DoNotOptimize(hand(state)); });
  contest.add("msgpack", [&] { benchmark::DoNotOptimize(message_pack(state)); });
  contest.add("cereal", [&] { benchmark::DoNotOptimize(cereal(state)); });
  contest.add_recording("default", StateRef::to(state));
  contest.add_watched_recording("watched", StateRef::to(state), true);
  contest.add_watched_recording("noted", StateRef::to(state), false);
  contest.add_recording("hash", StateRef::to(state), Detail::hash);
  contest.add_remembering("unrecorded", StateRef::to(state), false, false);
  contest.add_remembering("remembered", StateRef::to(state), true, false);
  contest.add_remembering("peer", StateRef::to(state), true, true);
  contest.add_replay("verify", StateRef::to(state), "first");
  while (loop.KeepRunning()) contest.run(loop, [&] { state.update(); });
  loop.counters["desync"] = ns_to_explain_desync(encode(state));
}

}  // namespace bench
