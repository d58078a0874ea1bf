#include "cli/symbols/source_lines.hpp"

#include "cli/symbols/debug_info.hpp"

namespace steplog::cli {

std::vector<SourceLine> source_lines([[maybe_unused]] const CodeAddress& address) {
#ifdef STEPLOG_HAS_LIBDW
  const auto lock = DebugInfo::lock();
  return DebugInfo::of(address.module).lines_at(address.offset);
#else
  return {};
#endif
}

}  // namespace steplog::cli
