#pragma once

#include <deque>

#include "duel.hpp"

namespace duel {

/// One player's game. It guesses the other's pad, and rolls back when the truth arrives.
class Side {
 public:
  Side(std::size_t side, const steplog::Options& options, bool has_bug)
      : side_(side), has_bug_(has_bug), session_(options) {
    session_.start(world_);
  }

  void play(const Pad& own) {
    own_.push_back(own);
    step();
  }

  /// The other's pads come in order.
  void receive(const Pad& theirs) { theirs_.push_back(theirs); }

  /// Runs again all that was guessed, if more is known now.
  void catch_up() {
    const std::size_t known = std::min(theirs_.size(), own_.size());
    if (known == confirmed_) return;
    world_ = before_.front();
    before_.clear();
    session_.rewind(confirmed_, world_);
    ++rollbacks_;
    while (session_.clock().index() < own_.size()) step();
    for (; confirmed_ < known; ++confirmed_) before_.pop_front();
  }

  steplog::Session& session() { return session_; }
  [[nodiscard]] const std::vector<Pad>& own_pads() const { return own_; }
  [[nodiscard]] std::size_t pads_received() const { return theirs_.size(); }
  /// The first step that rests on a guess.
  [[nodiscard]] std::size_t first_unconfirmed() const { return confirmed_; }
  [[nodiscard]] unsigned rollbacks() const { return rollbacks_; }

 private:
  void step() {
    const auto index = static_cast<std::size_t>(session_.clock().index());
    Pads pads;
    pads[side_] = own_[index];
    pads[1 - side_] = theirs_.empty() ? Pad() : theirs_[std::min(index, theirs_.size() - 1)];
    before_.push_back(world_);
    session_.begin_step(pads);
    world_.update(pads, has_bug_ ? &punches_ : nullptr);
    session_.end_step(world_);
  }

  std::size_t side_;
  bool has_bug_;
  steplog::Session session_;
  World world_;
  std::int32_t punches_ = 0;
  std::vector<Pad> own_, theirs_;
  /// The world before each step from the first that is not confirmed.
  std::deque<World> before_;
  std::size_t confirmed_ = 0;
  unsigned rollbacks_ = 0;
};

/// A log holds the final timeline, so its replay needs no peer and no rollback.
inline int replay(const char* usage) {
  steplog::Session session(steplog::Options::from_environment("duel", clock));
  if (!session.replaying())
    throw std::invalid_argument(std::string(usage) + ", or run this through steplog verify");
  World world;
  session.start(world, steplog::with_loading);
  for (Pads pads; session.running(); session.end_step(world)) {
    session.begin_step(pads);
    world.update(pads);
  }
  return session.finish().exit_code();
}

}  // namespace duel
