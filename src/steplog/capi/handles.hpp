#pragma once

#include <list>

#include "steplog/capi/described.hpp"
#include "steplog/session/core.hpp"

struct steplog_stage {
  steplog::detail::Described state;
  steplog::detail::Pipeline* pipeline = nullptr;
  std::shared_ptr<steplog::detail::Worker> worker{};
};

struct steplog_session {
  steplog_session(steplog::Options options, steplog::detail::BuildProbe probe)
      : core(std::move(options), probe) {}

  /// A list for C, which lasts until the next.
  const char* const* lend(std::vector<std::string> texts) {
    lent_texts = std::move(texts);
    lent_list.assign(lent_texts.size() + 1, nullptr);
    for (std::size_t i = 0; i < lent_texts.size(); ++i) lent_list[i] = lent_texts[i].c_str();
    return lent_list.data();
  }

  std::list<steplog_stage> stages;
  steplog::detail::SessionCore core;
  std::vector<std::string> lent_texts;
  std::vector<const char*> lent_list;
};

namespace steplog::detail {

inline Locked core_of(steplog_session* session) { return Locked(given(session, "the session")->core); }

}  // namespace steplog::detail
