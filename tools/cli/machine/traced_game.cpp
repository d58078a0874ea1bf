#include "cli/machine/traced_game.hpp"

#include <sys/ptrace.h>

#include <csignal>
#include <thread>
#include <utility>

#include "cli/system/interrupt.hpp"

namespace steplog::cli {
namespace {

std::vector<int> threads_of(int process) {
  std::vector<int> ids;
  std::error_code error;
  for (std::filesystem::directory_iterator at(fmt::format("/proc/{}/task", process), error);
       !error && at != end(at); at.increment(error))
    ids.push_back(std::stoi(at->path().filename()));
  return ids;
}

std::uintptr_t debug_register(std::size_t number) {
  return offsetof(user, u_debugreg) + number * sizeof(std::uint64_t);
}

// Where the machine has no debug registers, the calls fail and no write is ever seen.
void set_watchpoint(const Tracee& tracee, const Region& memory) {
  constexpr std::uint64_t enabled_for_writes = 0x10001;
  const std::uint64_t length = memory.size == 8 ? 2 : memory.size - 1;
  ::ptrace(PTRACE_POKEUSER, tracee.id(), debug_register(0), memory.address);
  ::ptrace(PTRACE_POKEUSER, tracee.id(), debug_register(7), enabled_for_writes | length << 18U);
}

void clear_watchpoint(const Tracee& tracee) {
  ::ptrace(PTRACE_POKEUSER, tracee.id(), debug_register(7), nullptr);
}

bool is_watchpoint(const Tracee& tracee, const Halt& halt) {
  siginfo_t cause{};
  return halt.is(Halt::Kind::signal, SIGTRAP) &&
         ::ptrace(PTRACE_GETSIGINFO, tracee.id(), nullptr, &cause) == 0 && cause.si_code == TRAP_HWBKPT;
}

// Tells when a game has gone without progress for longer than it may.
class HangWatch {
 public:
  HangWatch(const Exchange& exchange, double seconds) : exchange_(exchange), seconds_(seconds) {}

  bool is_hung() {
    const auto now = std::chrono::steady_clock::now();
    if (seconds_ <= 0 || now - checked_ < std::chrono::duration<double>(seconds_)) return false;
    checked_ = now;
    const std::uint64_t beats = read_progress(exchange_).beats;
    return std::exchange(beats_, beats) == beats;
  }

 private:
  const Exchange& exchange_;
  double seconds_;
  std::uint64_t beats_ = 0;
  std::chrono::steady_clock::time_point checked_ = std::chrono::steady_clock::now();
};

}  // namespace

TracedGame::TracedGame(const Game& game, const Request& request, const std::function<void(Launch&)>& prepare,
                       std::optional<Watch> watch)
    : timeout_seconds_(game.timeout_seconds), watch_(std::move(watch)) {
  Launch launch = prepare_launch(game, request, exchange_);
  launch.fixed_addresses = true;
  launch.environment["LD_BIND_NOW"] = "1";
  if (prepare) prepare(launch);
  launch.attach = [this](int child) { attach(child); };
  process_.emplace(launch);
}

void TracedGame::attach(int child) {
  constexpr std::intptr_t options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                                    PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL;
  if (::ptrace(PTRACE_SEIZE, child, nullptr, options) != 0)
    throw TraceProblem(
        fmt::format("ptrace is not allowed here ({})", std::generic_category().message(errno)));
  threads_[first_process_ = child];
}

// A process can be reaped only after its traced threads, and some of those may be too new to be known. The
// Process reaps the first one.
TracedGame::~TracedGame() {
  for (std::uint64_t idle_polls = 0; !threads_.empty(); rest_between_polls(++idle_polls)) {
    for (const Tracee& tracee : followed()) {
      ::kill(tracee.id(), SIGKILL);
      for (const int other : threads_of(tracee.id())) {
        if (other != first_process_) threads_[other];
      }
    }
    for (const Tracee& tracee : followed()) {
      const std::optional<Halt> halt = tracee.poll(tracee.id() == first_process_);
      if (halt && halt->kind == Halt::Kind::ended) threads_.erase(tracee.id());
    }
  }
}

std::vector<Tracee> TracedGame::followed() const {
  std::vector<Tracee> all;
  all.reserve(threads_.size());
  for (const auto& thread : threads_) all.emplace_back(thread.first);
  return all;
}

void TracedGame::take_halt(const Tracee& tracee, const Halt& halt) {
  if (halt.kind == Halt::Kind::ended) return void(threads_.erase(tracee.id()));
  Followed& thread = threads_[tracee.id()];
  thread.is_stopped = true;
  if (is_watchpoint(tracee, halt)) {
    if (watch_ && !watch_->on_write(tracee)) watch_.reset();
  } else if (halt.kind == Halt::Kind::signal) {
    thread.signal = halt.number;
  } else if (halt.is(Halt::Kind::event, PTRACE_EVENT_EXEC)) {
    thread.has_watchpoint = false;
    if (watch_) watch_->on_new_program();
  } else if (halt.kind == Halt::Kind::event && halt.number != PTRACE_EVENT_STOP) {
    threads_[tracee.new_child().id()];
  }
}

void TracedGame::resume(const Tracee& tracee, Tracee::Until until) {
  const auto found = threads_.find(tracee.id());
  if (found == threads_.end() || !std::exchange(found->second.is_stopped, false)) return;
  const bool had_watchpoint = std::exchange(found->second.has_watchpoint, watch_.has_value());
  if (watch_ && !had_watchpoint) set_watchpoint(tracee, watch_->memory);
  if (!watch_ && had_watchpoint) clear_watchpoint(tracee);
  tracee.resume(until, std::exchange(found->second.signal, 0));
}

bool TracedGame::run_until(const std::function<bool(const Tracee&, const Halt&)>& is_wanted) {
  HangWatch hang(exchange_, timeout_seconds_);
  for (std::uint64_t idle_polls = 0; threads_.contains(first_process_); rest_between_polls(idle_polls++)) {
    for (const Tracee& tracee : followed()) {
      resume(tracee);
      const std::optional<Halt> halt = tracee.poll(tracee.id() == first_process_);
      if (!halt) continue;
      idle_polls = 0;
      if (halt->kind != Halt::Kind::ended) threads_[tracee.id()].is_stopped = true;
      if (is_wanted(tracee, *halt)) return true;
      take_halt(tracee, *halt);
    }
    throw_if_interrupted();
    if (hang.is_hung()) break;
  }
  return false;
}

std::optional<TraceStop> TracedGame::run_to_stop() {
  std::optional<TraceStop> stop;
  run_until([&](const Tracee& tracee, const Halt& halt) {
    if (!is_watchpoint(tracee, halt) && (stop = tracee.stop_at(halt))) stepping_ = tracee;
    return stop.has_value();
  });
  return stop;
}

// A first thread that has ended stays in the list of its process, and never stops.
void TracedGame::hold_other_threads() {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  for (std::size_t held = 0; held != threads_of(stepping_.id()).size();) {
    const std::vector<int> ids = threads_of(stepping_.id());
    held = ids.size();
    for (const int id : ids) {
      if (threads_[id].is_stopped) continue;
      ::ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr);
      const std::optional<Halt> halt =
          Tracee(id).wait([&deadline] { return std::chrono::steady_clock::now() > deadline; });
      if (halt) take_halt(Tracee(id), *halt);
    }
  }
}

bool TracedGame::has_other_threads() const { return threads_of(stepping_.id()).size() > 1; }

Fate TracedGame::run_instruction(bool is_system_call) {
  while (!is_system_call) {
    resume(stepping_, Tracee::Until::next_instruction);
    const Halt halt = stepping_.wait();
    take_halt(stepping_, halt);
    if (halt.kind == Halt::Kind::ended) return Fate::crashed;
    if (halt.kind == Halt::Kind::system_call) return Fate::forbidden_call;
    if (!halt.is(Halt::Kind::signal, SIGTRAP)) continue;
    threads_[stepping_.id()].signal = 0;
    return Fate::alive;
  }
  // It stops once as the call begins and once as it ends, and the call may wait for the other threads.
  for (int halts_left = 2; halts_left != 0;) {
    resume(stepping_, Tracee::Until::system_call);
    Halt own;
    const bool has_halted = run_until([&](const Tracee& tracee, const Halt& halt) {
      own = halt;
      return tracee.id() == stepping_.id();
    });
    if (!has_halted) return Fate::out_of_time;
    take_halt(stepping_, own);
    if (own.kind == Halt::Kind::ended) return Fate::quit;
    if (own.kind == Halt::Kind::system_call) --halts_left;
  }
  hold_other_threads();
  return Fate::alive;
}

void TracedGame::let_others_run() {
  if (!has_other_threads()) return;
  for (const Tracee& tracee : followed()) {
    if (tracee.id() != stepping_.id()) resume(tracee);
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  hold_other_threads();
}

}  // namespace steplog::cli
