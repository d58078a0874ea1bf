#include "cli/game/scene.hpp"

#include <algorithm>

namespace steplog::cli {

Scene::Scene(Setup setup)
    : setup_(std::move(setup)),
      recording_(setup_.recording, setup_.read),
      first_suspect_(failure().earliest_step.value_or(failure().step.value_or(recording_.start().index))),
      end_(failure().step.value_or(first_suspect_) + 1),
      own_first_(recording_.start().index),
      shortest_{std::nullopt, end_},
      faithful_(shortest_) {
  if (is_quick(own_first_, end_)) setup_.own_log.clear();
  if (!setup_.own_log.empty()) return;
  // So few steps are replayed from the start, which needs no load and so loses nothing.
  constexpr std::uint64_t few_steps = 512;
  const std::uint64_t first = own_first_;
  const std::uint64_t lead = setup_.lead.value_or(std::clamp<std::uint64_t>(length() / 200, 16, 256));
  const bool is_cut = can_load() && first_suspect_ - first > std::max(few_steps, lead);
  const std::uint64_t cut = is_cut ? first_suspect_ - lead : first;

  const Start keyframe = recording_.seek_keyframe(cut);
  comes_again_ = record_own_log(keyframe.index, cut);
  if (*comes_again_ && keyframe.index != first) faithful_.start = keyframe;
  if (!*comes_again_ && keyframe.index != first) comes_again_ = record_own_log(first, cut);
  if (is_cut) shortest_.start = own_moment(cut);
  if (shortest_.start && fails_alike(replay_from(*shortest_.start))) faithful_ = shortest_;
}

bool Scene::record_own_log(std::uint64_t from, std::uint64_t wanted_moment) {
  Replay own = replay(setup_.recording).from(from).until(end_);
  // With no keyframe near that moment, getting its state would take a replay of its own.
  const std::uint32_t usual = recording_.header().keyframe_every;
  const bool is_far = usual == 0 || recording_.seek_keyframe(wanted_moment).index == from;
  if (is_far && wanted_moment != from && wanted_moment <= std::numeric_limits<std::uint32_t>::max())
    own.request().keyframe_every = static_cast<std::uint32_t>(wanted_moment);
  own.request().detail = std::min(recording_.header().detail, Detail::fields);
  own_first_ = from;
  std::filesystem::remove(own_log());
  return fails_alike(own.write_log(own_log()).reply.finding);
}

std::uint64_t Scene::length() const {
  return recording_.declared_end().value_or(end_) - recording_.start().index;
}

Path Scene::write(const Excerpt& excerpt) const {
  Path path = folder_ / fmt::format("{}.steplog", ++excerpts_);
  write_excerpt(recording_, excerpt, path);
  return path;
}

Replay Scene::replay(const Path& log) const {
  Replay replay = replay_in(game(), log, setup_.read);
  replay.request().skip_files = true;
  return replay;
}

std::optional<Start> Scene::own_moment(std::uint64_t step) const {
  if (!can_load() || step == 0 || step < own_first_ || !std::filesystem::exists(own_log()))
    return std::nullopt;
  LogReader own(own_log(), setup_.read);
  if (Start saved = own.seek_keyframe(step); saved.index == step && saved.state() != nullptr)
    return start_with(step, *saved.state(), saved.hash);
  Reply reply = replay(own_log()).from(step).state_before(step);
  if (!passes(reply.finding) || reply.state.empty() || reply.state_is_partial) return std::nullopt;
  return start_with(step, std::move(reply.state), reply.state_hash);
}

Finding Scene::replay_from(const Start& start) const {
  const Path log = write({start, end_});
  Finding finding = replay(log).until(end_).run().reply.finding;
  std::filesystem::remove(log);
  return finding;
}

Finding Scene::replay_from_state(std::uint64_t step, const Value& state) const {
  Finding loaded = replay_from(start_with(step, state, 0));
  const bool has_loaded = loaded.verdict == Verdict::start_differs && loaded.actual_hash;
  return has_loaded ? replay_from(start_with(step, state, loaded.actual_hash)) : loaded;
}

bool Scene::fails_alike(const Finding& finding) const {
  if (failure().verdict == Verdict::incomplete) return steps_matched(finding.verdict);
  return finding.verdict == failure().verdict && finding.step == failure().step;
}

}  // namespace steplog::cli
