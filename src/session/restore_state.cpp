#include "session/restore_state.hpp"

namespace steplog::detail {
namespace {

void restore_with(Fit fit, const Field& from, const StateRef& into, std::uint64_t max_snapshot_bytes) {
  Loader loader;
  into.load(const_cast<void*>(into.object), loader, from, fit, 2 * max_snapshot_bytes);
}

}  // namespace

bool try_restoring_in_order(const Field& from, const StateRef& into, std::uint64_t max_snapshot_bytes) {
  for (const Fit fit : {Fit::by_position, Fit::flat}) {
    try {
      restore_with(fit, from, into, max_snapshot_bytes);
      return true;
    } catch (const Error&) {  // The caller's error from loading by name is the clearer one.
    }
  }
  return false;
}

void restore_state(const Value& from, const StateRef& into, std::uint64_t max_snapshot_bytes) {
  const Tree tree(from);
  try {
    restore_with(Fit::exact, tree.root(), into, max_snapshot_bytes);
  } catch (const Error& by_name) {
    if (by_name.code() != Errc::layout_changed ||
        !try_restoring_in_order(tree.root(), into, max_snapshot_bytes))
      throw;
  }
}

}  // namespace steplog::detail
