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
    for (const Fit fit : {Fit::by_position, Fit::flat}) {
      try {
        return attempt(fit);
      } catch (const Error&) {  // The first error is the clearest.
      }
    }
    throw;
  }
}

}  // namespace steplog::detail
