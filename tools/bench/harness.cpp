#include <sys/wait.h>

#include <fstream>

#include "base/text.hpp"
#include "bench.hpp"
#include "cli/system/shell_words.hpp"

namespace bench {

bool quick(const char* name, Body body) {
  return benchmark::RegisterBenchmark(name, body)->MinTime(0.1)->Repetitions(9) != nullptr;
}

bool slow(const char* name, Body body, int repetitions) {
  return benchmark::RegisterBenchmark(name, body)->Iterations(1)->Repetitions(repetitions) != nullptr;
}

Path scratch(std::string_view name) {
  static const TempFolder folder;
  return folder / name;
}

// Through GNU time, since a child of this process would start with this one's peak.
double run_command(const std::string& command, int code) {
  const std::string built = shell_word(STEPLOG_BINARY_DIR);
  const std::string script = cat("cd ", shell_word(scratch("").string()), "; PATH=", built, "/bin:", built,
                                 "/test-bin:$PATH; env time -q -f %M -o peak ", command, " >/dev/null");
  const int status = std::system(script.c_str());
  if (!WIFEXITED(status) || WEXITSTATUS(status) != code) throw std::runtime_error("failed: " + command);
  double kibibytes = 0;
  std::ifstream(scratch("peak")) >> kibibytes;
  return kibibytes * 1024 / 1e6;
}

}  // namespace bench
