#pragma once

#include <list>

#include "capi/described.hpp"
#include "session/session_impl.hpp"

struct steplog_stage {
  explicit steplog_stage(const steplog_value* given_state) : state(given_state, tables) {}

  /// A stage has a cache of its own, since it may have a thread of its own.
  steplog::detail::TableCache tables;
  steplog::detail::Described state;
  /// The input of the step that it is in.
  std::optional<steplog::detail::Described> input{};
  steplog::detail::StageScheduler* scheduler = nullptr;
  std::shared_ptr<steplog::detail::StageWorker> worker{};
};

struct steplog_session {
  steplog_session(steplog::Options options, steplog::detail::InspectBuild inspect)
      : impl(std::move(options), inspect) {}

  /// Keeps a copy of the description, for as long as the session may look at it.
  steplog::detail::StateRef keep(const steplog_value* given_state) {
    return (state = steplog::detail::Described(given_state, tables))->lasting_state();
  }

  steplog::detail::TableCache tables;
  std::optional<steplog::detail::Described> state;
  /// The input of a step that is watched for changes.
  std::optional<steplog::detail::Described> input;
  std::list<steplog_stage> stages;
  steplog::detail::SessionImpl impl;
  steplog::detail::LentTexts lent;
};

namespace steplog::detail {

inline SessionImpl& impl_of(steplog_session* session) { return given(session, "the session")->impl; }

}  // namespace steplog::detail
