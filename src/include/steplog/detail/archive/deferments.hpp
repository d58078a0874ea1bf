#pragma once

#include <functional>
#include <utility>
#include <vector>

namespace steplog::detail {

/// The members that `cereal::defer` has put off. They are walked one after another, so a long chain of
/// pointers does not nest.
class Deferments {
 public:
  /// It is given the archive, which may be another object than the one that put it off.
  using Walk = std::function<void(void* archive)>;

  void add(Walk walk) { walks_.push_back(std::move(walk)); }
  [[nodiscard]] bool empty() const { return walks_.empty(); }
  void clear() { walks_.clear(); }

  /// Passes each walk to `run` in order, and also those that are added meanwhile.
  template <class Run>
  void drain(const Run& run) {
    while (!walks_.empty()) {
      for (const Walk& walk : std::exchange(walks_, {})) run(walk);
    }
  }

 private:
  std::vector<Walk> walks_;
};

/// The names of the members that steplog adds to a saved value. docs/format.md describes them.
namespace added_member {
inline constexpr const char* deferments = "deferments";
inline constexpr const char* unhashed_deferments = "unhashed_deferments";
inline constexpr const char* last_deferments = "steplog_deferments";
inline constexpr const char* last_unhashed_deferments = "steplog_unhashed_deferments";
inline constexpr const char* whole_value = "steplog_value";
inline constexpr const char* aliases = "steplog_aliases";
}  // namespace added_member

}  // namespace steplog::detail
