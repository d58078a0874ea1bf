// The settings, the report, the steps, and `main`.

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cfenv>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "heap.hpp"
#include "probe.hpp"

namespace probe {
namespace {

using Main = int (*)(int, char**, char**);

Main game_main;
std::atomic<std::uint64_t> passes_begun;
std::atomic<std::uint64_t> half_steps;
std::array<char, 4096> report_path;
thread_local int steplog_depth;

void read_setting(const char* text, const char* key, std::uint64_t& into) {
  const std::size_t length = std::strlen(key);
  for (const char* at = text; at != nullptr; at = std::strchr(at + 1, ',')) {
    const char* name = *at == ',' ? at + 1 : at;
    if (std::strncmp(name, key, length) == 0 && name[length] == '=')
      into = std::strtoull(name + length + 1, nullptr, 10);
  }
}

Settings read_settings() {
  Settings read;
  const char* text = real_variable("STEPLOG_PROBE");
  // A program that the game starts is left alone, and is told by its having no request.
  if (text == nullptr || real_variable("STEPLOG_REQUEST") == nullptr) return read;
  read.active = true;
#define READ(name) read_setting(text, #name, read.name)
  READ(fill), READ(shuffle), READ(clock), READ(entropy), READ(threads), READ(cpus), READ(passes),
      READ(real_rand);
  READ(heap), READ(cycles), READ(lag), READ(trace), READ(site), READ(libm_step);
  READ(date), READ(order), READ(contain), READ(uses), READ(keys);
#undef READ
  const auto text_of = [](const char* name) {
    return real_variable(name) != nullptr ? real_variable(name) : "";
  };
  read.replaced_file = text_of("STEPLOG_PROBE_FILE");
  read.stand_in = text_of("STEPLOG_PROBE_STAND_IN");
  read.orders = text_of("STEPLOG_PROBE_ORDERS");
  read.hidden_variable = text_of("STEPLOG_PROBE_VARIABLE");
  read.request_folder = text_of("STEPLOG_REQUEST");
  if (const char* path = real_variable("STEPLOG_PROBE_REPORT"))
    std::strncpy(report_path.data(), path, report_path.size() - 1);
  return read;
}

bool is_begun;

// A launcher is probed too, so the report says where each program begins.
__attribute__((constructor)) void begin_program() {
  if (settings().active) report("program\n");
  is_begun = true;
}

std::uint8_t stack_fill;

// Fills the stack from just below its own return address, which is where the caller's next call puts
// its locals. It is a leaf with no frame, so it leaves nothing else there.
__attribute__((noinline)) void scrub_stack() {
  constexpr std::size_t depth = 32768;
#if defined(__x86_64__)
  std::size_t count = depth;
  asm volatile("lea %c[depth](%%rsp), %%rdi; rep stosb"
               : "+c"(count)
               : "a"(stack_fill), [depth] "i"(-static_cast<long>(depth))
               : "rdi", "memory");
#else
  std::array<volatile std::uint8_t, depth> below;
  for (volatile std::uint8_t& byte : below) byte = stack_fill;
#endif
}

// A game's world is often a local of `main`, and may be large.
__attribute__((noinline)) void scrub_deep_stack() {
  std::array<std::uint8_t, 1 << 20> below;
  std::memset(below.data(), stack_fill, below.size());
  asm volatile("" : : "r"(below.data()) : "memory");
}

int run_main(int argc, char** argv, char** environment) {
  std::array<char, 4096> request{};
  if (const char* given = real_variable("STEPLOG_REQUEST"))
    std::strncpy(request.data(), given, request.size() - 1);
  stack_fill = static_cast<std::uint8_t>(settings().fill);
  report("stack\t%p\n", __builtin_frame_address(0));
  std::fenv_t float_mode;
  std::fegetenv(&float_mode);
  while (true) {
    half_steps = 0;
    const bool is_last = ++passes_begun >= settings().passes;
    report("pass\t%llu\n", static_cast<unsigned long long>(passes_begun));
    scrub_deep_stack();
    scrub_stack();
    const int code = game_main(argc, argv, environment);
    // A launcher leaves the request to the game that it starts.
    if (is_last || real_variable("STEPLOG_REQUEST") != nullptr) return code;
    ::setenv("STEPLOG_REQUEST", request.data(), 1);
    environment = environ;
    optind = 0;
    std::fesetenv(&float_mode);
  }
}

}  // namespace

const Settings& settings() {
  static Settings known;
  static bool is_read;
  // The loader allocates before there is an environment.
  if (!is_read && environ != nullptr) {
    is_read = true;
    known = read_settings();
  }
  return known;
}

bool is_inside_steplog() { return steplog_depth != 0; }

bool has_begun() { return is_begun; }

void report_use(const char* kind, const char* name) {
  static std::array<std::atomic<std::uint64_t>, 1024> known;
  auto id = static_cast<std::uint64_t>(static_cast<unsigned char>(kind[1]));
  for (const char* letter = name; *letter != '\0'; ++letter)
    id = mix(id, static_cast<unsigned char>(*letter)) | 1U;
  if (std::strpbrk(name, "\t\n") != nullptr || !add_if_new(known, id)) return;
  report("%s\t%s\n", kind, name);
  if (settings().uses != 0) note_site(kind, name, id);
}

Moment moment() { return {passes_begun, half_steps}; }

void report(const char* format, ...) {
  std::array<char, 8192> line;
  std::va_list arguments;
  va_start(arguments, format);
  const int length = std::vsnprintf(line.data(), line.size(), format, arguments);
  va_end(arguments);
  const auto file = static_cast<int>(
      ::syscall(SYS_openat, AT_FDCWD, report_path.data(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (file < 0) return;
  if (length > 0 && length < static_cast<int>(line.size()))
    ::syscall(SYS_write, file, line.data(), static_cast<std::size_t>(length));
  ::close(file);
}

}  // namespace probe

/// The Session calls this with 1 as a call into it begins, and with -1 as that returns.
PROBE_EXPORT void steplog_probe_enter(int change) {
  static std::atomic<bool> has_met_session;
  probe::steplog_depth += change;
  if (!probe::settings().active || has_met_session.exchange(true)) return;
  probe::report("session\n");
  probe::test_allocators();
  if (probe::settings().cycles != 0) probe::pin_cycle_counter();
}

/// The Session calls this as a step begins and ends. It returns what to call last before the step runs.
PROBE_EXPORT auto steplog_probe_step(std::uint64_t index, int begins) -> void (*)() {
  if (begins == 0) probe::let_threads_catch_up();
  probe::half_steps = 2 * index + (begins != 0 ? 1 : 2);
  return probe::scrub_stack;
}

PROBE_EXPORT int __libc_start_main(probe::Main game, int argc, char** argv, void (*init)(), void (*fini)(),
                                   void (*loader_fini)(), void* stack_end) {
  probe::game_main = game;
  return PROBE_REAL(__libc_start_main)(probe::settings().active ? probe::run_main : game, argc, argv, init,
                                       fini, loader_fini, stack_end);
}
