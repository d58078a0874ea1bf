#include "cli/system/crash_tracer.hpp"

#ifdef STEPLOG_HAS_LIBDW

#include <elfutils/libdwfl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <future>
#include <thread>

#include "cli/system/process_tree.hpp"

namespace steplog::cli {
namespace {

bool is_crash_signal(int signal) {
  return signal == SIGSEGV || signal == SIGABRT || signal == SIGBUS || signal == SIGFPE || signal == SIGILL ||
         signal == SIGTRAP || signal == SIGSYS;
}

// `set` is "SigCgt:" for the signals that have handlers, or "SigBlk:" for those that the thread blocks.
bool has_signal(pid_t thread, std::string_view set, int signal) {
  std::ifstream status(fmt::format("/proc/{}/status", thread));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(set))
      return ((std::stoull(line.substr(set.size()), nullptr, 16) >> (signal - 1)) & 1U) != 0;
  }
  return false;
}

// Whether a thread that is about to end is the one that ends its process with an error.
bool exits_with_error(pid_t thread) {
  unsigned long status = 0;
  long call = -1;
  std::ifstream(fmt::format("/proc/{}/syscall", thread)) >> call;
  return call == SYS_exit_group && ::ptrace(PTRACE_GETEVENTMSG, thread, nullptr, &status) == 0 && status != 0;
}

int add_frame(Dwfl_Frame* frame, void* into) {
  constexpr std::size_t max_frames = 256;
  auto& stack = *static_cast<std::vector<CodeAddress>*>(into);
  Dwarf_Addr address = 0;
  bool is_exact = false;
  if (!dwfl_frame_pc(frame, &address, &is_exact)) return DWARF_CB_ABORT;
  if (!is_exact) --address;  // It is a return address, and the call is just before it.
  Dwfl_Module* module = dwfl_addrmodule(dwfl_thread_dwfl(dwfl_frame_thread(frame)), address);
  GElf_Addr bias = 0;
  if (module != nullptr && dwfl_module_getelf(module, &bias) != nullptr) {
    stack.push_back({dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr),
                     address - bias});
  }
  return stack.size() < max_frames ? DWARF_CB_OK : DWARF_CB_ABORT;
}

std::vector<CodeAddress> unwind(pid_t thread) {
  // Unwinding needs no debug files, and looking for them could mean a download.
  static const Dwfl_Callbacks callbacks{dwfl_linux_proc_find_elf,
                                        [](Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*,
                                           const char*, GElf_Word, char**) { return -1; },
                                        nullptr, nullptr};
  const std::unique_ptr<Dwfl, void (*)(Dwfl*)> process(dwfl_begin(&callbacks), dwfl_end);
  std::vector<CodeAddress> stack;
  if (process && dwfl_linux_proc_report(process.get(), thread) == 0 &&
      dwfl_report_end(process.get(), nullptr, nullptr) == 0 &&
      dwfl_linux_proc_attach(process.get(), thread, true) == 0) {
    dwfl_getthread_frames(process.get(), thread, add_frame, &stack);
  }
  return stack;
}

// A call through a bad pointer faults where there is no code, and so no table to unwind by. The thread is put
// back at the call for as long as the unwinding takes.
std::vector<CodeAddress> unwind_fault(pid_t thread) {
#ifdef __x86_64__
  siginfo_t fault{};
  user_regs_struct registers{};
  if (::ptrace(PTRACE_GETSIGINFO, thread, nullptr, &fault) == 0 && fault.si_signo == SIGSEGV &&
      ::ptrace(PTRACE_GETREGS, thread, nullptr, &registers) == 0 &&
      reinterpret_cast<std::uintptr_t>(fault.si_addr) == registers.rip) {
    user_regs_struct caller = registers;
    caller.rip = static_cast<std::uint64_t>(::ptrace(PTRACE_PEEKDATA, thread, registers.rsp, nullptr)) - 1;
    caller.rsp += sizeof caller.rip;
    ::ptrace(PTRACE_SETREGS, thread, nullptr, &caller);
    std::vector<CodeAddress> stack = unwind(thread);
    ::ptrace(PTRACE_SETREGS, thread, nullptr, &registers);
    return stack;
  }
#endif
  return unwind(thread);
}

// Decides which of the stacks that come by is that of the crash.
class CrashWatch {
 public:
  explicit CrashWatch(Path game_lock) : game_lock_(std::move(game_lock)) {}

  void on_signal(pid_t thread, int signal) {
    // Some garbage collectors fault all the time, and unwinding takes milliseconds.
    constexpr int most_caught = 200;
    if (!is_crash_signal(signal)) return;
    if (!has_signal(thread, "SigCgt:", signal)) {
      // Until the game has made its Session, nothing holds the lock, and any process may be the game.
      if (!is_game(thread).value_or(!has_seen_game_)) return;
      stack = is_handling_fault(thread, signal) ? caught_.stack : unwind_fault(thread);
    } else if (!is_handling_fault(thread, signal)) {
      caught_ = ++times_caught_ <= most_caught ? Caught{thread, signal, unwind_fault(thread)} : Caught{};
    }
  }

  void on_exit(pid_t thread) {
    if (exits_with_error(thread) && is_game(thread).value_or(false))
      stack = is_handling_fault(thread, 0) ? caught_.stack : unwind(thread);
  }

  std::vector<CodeAddress> stack;

 private:
  /// A fault that the game has a handler for. It may be no crash at all.
  struct Caught {
    pid_t thread = 0;
    int signal = 0;
    std::vector<CodeAddress> stack{};
  };

  // A launcher dies a moment after the game, and a program that the game has started may die before it.
  std::optional<bool> is_game(pid_t thread) {
    const std::optional<int> game = lock_holder(game_lock_);
    if (!game) return std::nullopt;
    has_seen_game_ = true;
    std::error_code ignored;
    return std::filesystem::exists(fmt::format("/proc/{}/task/{}", *game, thread), ignored);
  }

  // A signal is blocked while its handler runs, and a crash handler often ends by raising it again.
  [[nodiscard]] bool is_handling_fault(pid_t thread, int signal) const {
    if (caught_.thread != thread) return false;
    siginfo_t cause{};
    const bool is_raised_again = signal == caught_.signal &&
                                 ::ptrace(PTRACE_GETSIGINFO, thread, nullptr, &cause) == 0 &&
                                 cause.si_code <= 0;
    return is_raised_again || has_signal(thread, "SigBlk:", caught_.signal);
  }

  Path game_lock_;
  bool has_seen_game_ = false;
  Caught caught_;
  int times_caught_ = 0;
};

// It runs on a thread with no children of its own, so it waits only for what it traces.
void follow(pid_t child, CrashWatch& watch) {
  while (true) {
    siginfo_t event{};
    if (::waitid(P_ALL, 0, &event, WEXITED | WSTOPPED | WNOWAIT | __WALL | __WNOTHREAD) != 0) {
      if (errno == EINTR) continue;
      return;
    }
    if (event.si_pid == child && event.si_code != CLD_TRAPPED) return;
    // Only a stop of the child is taken, in case it has been killed since.
    const int wanted = event.si_pid == child ? WSTOPPED : WSTOPPED | WEXITED;
    const auto thread = static_cast<id_t>(std::exchange(event.si_pid, 0));
    ::waitid(P_PID, thread, &event, wanted | WNOHANG | __WALL | __WNOTHREAD);
    if (event.si_pid == 0 || event.si_code != CLD_TRAPPED) continue;
    const bool is_signal = (event.si_status >> 8) == 0;
    if (is_signal) watch.on_signal(event.si_pid, event.si_status);
    if ((event.si_status >> 8) == PTRACE_EVENT_EXIT) watch.on_exit(event.si_pid);
    ::ptrace(PTRACE_CONT, event.si_pid, nullptr, static_cast<std::intptr_t>(is_signal ? event.si_status : 0));
  }
}

}  // namespace

struct CrashTracer::Work {
  std::vector<CodeAddress> stack;
  std::promise<void> attached;
  std::thread tracer;
};

bool CrashTracer::is_available() { return true; }

CrashTracer::CrashTracer(int child, const Path& game_lock) : work_(std::make_unique<Work>()) {
  const std::future<void> attached = work_->attached.get_future();
  work_->tracer = std::thread([child, game_lock, &work = *work_] {
    constexpr std::intptr_t options =
        PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXIT;
    const bool is_traced = ::ptrace(PTRACE_SEIZE, child, nullptr, options) == 0;
    work.attached.set_value();
    CrashWatch watch(game_lock);
    if (is_traced) follow(child, watch);
    work.stack = std::move(watch.stack);
  });
  attached.wait();
}

CrashTracer::~CrashTracer() { finish(); }

std::vector<CodeAddress> CrashTracer::finish() {
  if (work_->tracer.joinable()) work_->tracer.join();
  return std::move(work_->stack);
}

}  // namespace steplog::cli

#else

namespace steplog::cli {

struct CrashTracer::Work {};

bool CrashTracer::is_available() { return false; }
CrashTracer::CrashTracer(int /*child*/, const Path& /*game_lock*/) {}
CrashTracer::~CrashTracer() = default;
std::vector<CodeAddress> CrashTracer::finish() { return {}; }

}  // namespace steplog::cli

#endif
