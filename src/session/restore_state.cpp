#include "session/restore_state.hpp"

namespace steplog::detail {

void restore_state(const Value& from, const StateRef& into, std::uint64_t max_snapshot_bytes) {
  const Tree tree(from);
  const auto attempt = [&](Fit fit) {
    Loader loader;
    into.load(const_cast<void*>(into.object), loader, tree.root(), fit, 2 * max_snapshot_bytes);
  };
  try {
    attempt(Fit::exact);
  } catch (const Error& by_name) {
    if (by_name.code() != Errc::layout_changed) throw;
    try {
      attempt(Fit::by_position);
    } catch (const Error&) {
      throw by_name;  // NOLINT(misc-throw-by-value-catch-by-reference): it is the clearer of the two
    }
  }
}

}  // namespace steplog::detail
