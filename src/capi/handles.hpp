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

  /// Returns the texts as a list for C, which lasts until the next call.
  const char* const* lend(std::vector<std::string> texts) {
    lent_texts = std::move(texts);
    lent_list.assign(lent_texts.size() + 1, nullptr);
    for (std::size_t i = 0; i < lent_texts.size(); ++i) lent_list[i] = lent_texts[i].c_str();
    return lent_list.data();
  }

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
  std::vector<std::string> lent_texts;
  std::vector<const char*> lent_list;
};

namespace steplog::detail {

inline SessionImpl& impl_of(steplog_session* session) { return given(session, "the session")->impl; }

}  // namespace steplog::detail
