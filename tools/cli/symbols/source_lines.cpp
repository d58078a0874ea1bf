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

void search_for_debug_files_in([[maybe_unused]] const Path& folder) {
#ifdef STEPLOG_HAS_LIBDW
  DebugInfo::add_search_folder(to_utf8(std::filesystem::absolute(folder)));
#endif
}

std::string debug_file_of([[maybe_unused]] const std::string& program) {
#ifdef STEPLOG_HAS_LIBDW
  const auto lock = DebugInfo::lock();
  return DebugInfo::of(program).separate_file();
#else
  return "";
#endif
}

std::vector<std::int64_t> offsets_of_line([[maybe_unused]] const std::string& program,
                                          [[maybe_unused]] const std::string& file,
                                          [[maybe_unused]] std::uint64_t line) {
  std::vector<std::int64_t> offsets;
#ifdef STEPLOG_HAS_LIBDW
  const auto lock = DebugInfo::lock();
  DebugInfo& info = DebugInfo::of(program);
  for (const DebugInfo::Symbol& symbol : info.symbols()) {
    if (std::string_view(symbol.mangled_name) != "main") continue;
    for (const std::uint64_t address : info.addresses_of(file, line))
      offsets.push_back(static_cast<std::int64_t>(address - symbol.start));
  }
#endif
  return offsets;
}

}  // namespace steplog::cli
