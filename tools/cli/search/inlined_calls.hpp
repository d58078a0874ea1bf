#pragma once

#include "cli/search/trials.hpp"

namespace steplog::cli {

/// Does what `search_call_orders` does for calls that the compiler has inlined. Those leave no call and no
/// result in the trace. But each has its own copy of the function's instructions, so this tries the copies of
/// one instruction with each other's results.
std::optional<Hit> search_inlined_call_orders(Trials& trials, const std::vector<Lanes>& slice);

}  // namespace steplog::cli
