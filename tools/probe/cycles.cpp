// The instructions rdtsc and rdtscp. The kernel can make them fault, and the handler then answers in their
// place. That breaks a game that catches SIGSEGV or blocks it, so `check` asks for it only
// where it can tell.

#include <pthread.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <ucontext.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "probe.hpp"

#ifdef __x86_64__

#include <x86intrin.h>

namespace probe {
namespace {

struct sigaction earlier_action;

// The kernel's own code, by which libc reads the real time, must have the real count.
std::uint64_t count_for(std::uintptr_t instruction) {
  constexpr std::uintptr_t kernel_code_bytes = 0x4000;
  constexpr std::uint64_t cycles_per_nanosecond = 3;
  if (instruction - getauxval(AT_SYSINFO_EHDR) >= kernel_code_bytes)
    return cycles_per_nanosecond * static_cast<std::uint64_t>(game_reads(CLOCK_MONOTONIC, "rdtsc"));
  prctl(PR_SET_TSC, PR_TSC_ENABLE);
  const std::uint64_t count = __rdtsc();
  prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
  return count;
}

void on_fault(int /*signal*/, siginfo_t* fault, void* context) {
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  const auto* code = reinterpret_cast<const char*>(registers[REG_RIP]);
  const bool is_forbidden = fault->si_code == SI_KERNEL;
  const bool is_rdtscp = is_forbidden && std::memcmp(code, "\x0f\x01\xf9", 3) == 0;
  if (!is_rdtscp && !(is_forbidden && std::memcmp(code, "\x0f\x31", 2) == 0)) {
    sigaction(SIGSEGV, &earlier_action, nullptr);  // It is a real crash, which now happens again.
    return;
  }
  const std::uint64_t count = count_for(reinterpret_cast<std::uintptr_t>(code));
  registers[REG_RAX] = static_cast<greg_t>(count & 0xffffffffU);
  registers[REG_RDX] = static_cast<greg_t>(count >> 32U);
  if (is_rdtscp) registers[REG_RCX] = 0;
  registers[REG_RIP] += is_rdtscp ? 3 : 2;
}

// A program that the game starts inherits the faults but not the handler, and would die in its loader.
template <class Start>
auto with_real_counter(const Start& start) {
  int mode = PR_TSC_ENABLE;
  if (settings().cycles == 0 || prctl(PR_GET_TSC, &mode) != 0) return start();
  prctl(PR_SET_TSC, PR_TSC_ENABLE);
  const auto result = start();
  prctl(PR_SET_TSC, mode);
  return result;
}

}  // namespace

void pin_cycle_counter() {
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_NODEFER;
  if (sigaction(SIGSEGV, &action, &earlier_action) == 0) prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
  pthread_atfork(nullptr, nullptr, [] { prctl(PR_SET_TSC, PR_TSC_ENABLE); });
}

}  // namespace probe

PROBE_EXPORT int system(const char* command) {
  return probe::with_real_counter([&] { return PROBE_REAL(system)(command); });
}

PROBE_EXPORT FILE* popen(const char* command, const char* mode) {
  return probe::with_real_counter([&] { return PROBE_REAL(popen)(command, mode); });
}

#define PROBE_SPAWN(name)                                                                            \
  PROBE_EXPORT int name(pid_t* child, const char* file, const posix_spawn_file_actions_t* actions,   \
                        const posix_spawnattr_t* attributes, char* const* arguments,                 \
                        char* const* environment) {                                                  \
    return probe::with_real_counter(                                                                 \
        [&] { return PROBE_REAL(name)(child, file, actions, attributes, arguments, environment); }); \
  }
PROBE_SPAWN(posix_spawn)
PROBE_SPAWN(posix_spawnp)

#else

void probe::pin_cycle_counter() {}

#endif
