#include "cli/machine/process_copy.hpp"

#include <fcntl.h>
#include <linux/audit.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "cli/machine/call_policy.hpp"
#include "cli/system/interrupt.hpp"

namespace steplog::cli {
namespace {

constexpr std::uint64_t no_call = ~std::uint64_t{0};

// The kernel's own small library is tried first, and it lies last.
std::uint64_t find_gate(const Tracee& game) {
  constexpr std::array<std::uint8_t, 2> system_call{0x0f, 0x05};
  const std::vector<Mapping> all = game.mappings();
  for (auto mapping = all.rbegin(); mapping != all.rend(); ++mapping) {
    const Buffer code = mapping->is_code ? game.read({mapping->address, mapping->size}) : Buffer();
    const ByteSpan bytes = code;
    const auto found = std::search(bytes.begin(), bytes.end(), system_call.begin(), system_call.end());
    if (found != bytes.end()) return mapping->address + static_cast<std::uint64_t>(found - bytes.begin());
  }
  throw TraceProblem("the game's memory cannot be read");
}

// A 32-bit call has other numbers, so the policy would misjudge it.
bool is_64_bit_call(const Tracee& copy) {
  __ptrace_syscall_info call{};
  return ::ptrace(PTRACE_GET_SYSCALL_INFO, copy.id(), sizeof call, &call) > 0 &&
         call.arch == AUDIT_ARCH_X86_64;
}

// A pinned game has one CPU, and waits for its turn there. A copy has no threads to keep in order, and stops
// so often that on a busy machine it would do little but wait.
void schedule_as_usual(const Tracee& copy) {
  cpu_set_t cpus;
  const sched_param usual{};
  if (::sched_getaffinity(0, sizeof cpus, &cpus) == 0) ::sched_setaffinity(copy.id(), sizeof cpus, &cpus);
  ::sched_setscheduler(copy.id(), SCHED_OTHER, &usual);
}

}  // namespace

ProcessCopy::ProcessCopy(const Tracee& game) : gate_(find_gate(game)) {
  fork_from(game);
  schedule_as_usual(thread_);
  try {
    unshare_memory();
  } catch (...) {
    end();
    throw;
  }
}

ProcessCopy::ProcessCopy(ProcessCopy& original)
    : Steppable(),
      gate_(original.gate_),
      shared_(original.shared_),
      file_positions_(original.file_positions_) {
  fork_from(original.thread_);
}

ProcessCopy::~ProcessCopy() { end(); }

// With no flags, the parent gets no signal when the copy ends.
void ProcessCopy::fork_from(const Tracee& parent) {
  parent_ = parent;
  const std::int64_t result = make_call(parent, SYS_clone, {}, &thread_);
  if (thread_.id() == 0) {
    throw TraceProblem(fmt::format("no copy of the game could be made ({})",
                                   std::generic_category().message(static_cast<int>(-result))));
  }
  if (thread_.wait().kind == Halt::Kind::ended) throw TraceProblem("a copy of the game was killed");
  thread_.set_registers(parent.registers());
}

// Shared memory may be a file, such as the log or a saved game, or may belong to another process.
void ProcessCopy::unshare_memory() {
  for (const Mapping& mapping : thread_.mappings()) {
    if (!mapping.is_shared) continue;
    if (!mapping.is_writable) {
      shared_.push_back(mapping);
      continue;
    }
    constexpr std::uint64_t page_bytes = 4096;
    const std::int64_t placed =
        make_call(thread_, SYS_mmap,
                  {mapping.address, mapping.size, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, no_call, 0});
    if (static_cast<std::uint64_t>(placed) != mapping.address)
      throw TraceProblem("a copy of the game could not be kept from its shared memory");
    std::array<std::uint8_t, page_bytes> page{};
    for (std::uint64_t at = mapping.address; at != mapping.end() && parent_.read(at, page.data(), page_bytes);
         at += page_bytes)
      thread_.write(at, page.data(), page_bytes);
  }
}

void ProcessCopy::end() noexcept {
  ::kill(thread_.id(), SIGKILL);
  while (thread_.wait().kind != Halt::Kind::ended) {
  }
  try {
    make_call(parent_, SYS_wait4, {static_cast<std::uint64_t>(thread_.id()), 0, __WALL | WNOHANG});
  } catch (const TraceProblem&) {  // The parent is gone, and whoever uses it next is told so.
  }
}

std::int64_t ProcessCopy::make_call(const Tracee& tracee, long number, std::array<std::uint64_t, 6> arguments,
                                    Tracee* child) const {
  user_regs_struct before = tracee.registers();
  before.orig_rax = no_call;
  user_regs_struct call = before;
  call.rip = gate_;
  call.rax = static_cast<std::uint64_t>(number);
  std::tie(call.rdi, call.rsi, call.rdx, call.r10, call.r8, call.r9) = std::tuple_cat(arguments);
  tracee.set_registers(call);
  for (int halts_left = 2; halts_left != 0;) {
    tracee.resume(Tracee::Until::system_call);
    const Halt halt = tracee.wait();
    if (halt.kind == Halt::Kind::ended) throw TraceProblem("the game was killed while it was traced");
    if (halt.is(Halt::Kind::event, PTRACE_EVENT_CLONE)) *child = tracee.new_child();
    if (halt.kind != Halt::Kind::system_call || --halts_left != 0) continue;
    // A signal of the game's, such as a timer's, may interrupt the call. The kernel then makes it again.
    constexpr std::int64_t will_restart = -513;
    if (static_cast<std::int64_t>(tracee.registers().rax) == will_restart) halts_left = 2;
  }
  const std::uint64_t result = tracee.registers().rax;
  tracee.set_registers(before);
  return static_cast<std::int64_t>(result);
}

double ProcessCopy::cpu_seconds() const {
  clockid_t clock = 0;
  timespec used{};
  if (::clock_getcpuclockid(thread_.id(), &clock) == 0) ::clock_gettime(clock, &used);
  return static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec);
}

void ProcessCopy::allow_seconds(double seconds) { cpu_limit_ = cpu_seconds() + seconds; }

void ProcessCopy::ask_for_places() const {
  thread_.overwrite(thread_.registers().rdi + offsetof(TraceStop, wants_places), 1, sizeof(std::uint64_t));
}

// No call that is let through can block for long, so CPU time is the only limit that it needs.
std::optional<Halt> ProcessCopy::advance(Tracee::Until until, int signal) {
  if (fate_ != Fate::alive) return std::nullopt;
  thread_.resume(until, signal);
  const std::optional<Halt> halt = thread_.wait([this] {
    throw_if_interrupted();
    return cpu_seconds() > cpu_limit_;
  });
  if (halt && halt->kind != Halt::Kind::ended) return halt;
  fate_ = halt ? Fate::crashed : Fate::out_of_time;
  return std::nullopt;
}

void ProcessCopy::see_call_through() {
  constexpr unsigned most_waits = 2000;
  const user_regs_struct call = thread_.registers();
  const CallVerdict verdict =
      is_64_bit_call(thread_) ? judge_call(thread_, call, shared_) : CallVerdict{Fate::forbidden_call};
  fate_ = verdict.is_wait && ++waits_ > most_waits ? Fate::needs_threads
          : cpu_seconds() > cpu_limit_             ? Fate::out_of_time
                                                   : verdict.fate;
  if (call.orig_rax == SYS_close) file_positions_.erase(static_cast<int>(call.rdi));
  // A call that ends the copy is cancelled too, whatever becomes of the process.
  const bool is_replaced = verdict.moved_file || verdict.opened_instead;
  user_regs_struct after = call;
  after.orig_rax = no_call;
  after.rax = static_cast<std::uint64_t>(verdict.pretended.value_or(-EPERM));
  if (verdict.pretended || is_replaced || fate_ != Fate::alive) thread_.set_registers(after);
  if (!advance(Tracee::Until::system_call) || !is_replaced) return;
  after.rax = static_cast<std::uint64_t>(
      verdict.moved_file ? read_at_own_position(call, *verdict.moved_file)
                         : open_to_read((*verdict.opened_instead)[0], (*verdict.opened_instead)[1]));
  thread_.set_registers(after);
}

std::int64_t ProcessCopy::read_at_own_position(const user_regs_struct& call, int descriptor) {
  const auto seek = [&](std::uint64_t offset, std::uint64_t whence) {
    return static_cast<std::uint64_t>(make_call(thread_, SYS_lseek, {call.rdi, offset, whence}));
  };
  const std::uint64_t shared = seek(0, SEEK_CUR);
  std::uint64_t& own = file_positions_.try_emplace(descriptor, shared).first->second;
  if (own != shared) seek(own, SEEK_SET);
  const std::int64_t result =
      make_call(thread_, static_cast<long>(call.orig_rax), {call.rdi, call.rsi, call.rdx, call.r10});
  own = seek(0, SEEK_CUR);
  if (own != shared) seek(shared, SEEK_SET);
  return result;
}

// The name of /dev/null goes below the part of the stack that the game may be using.
std::int64_t ProcessCopy::open_to_read(std::uint64_t folder, std::uint64_t name) const {
  constexpr std::string_view nothing("/dev/null\0", 10);
  if (name == 0 && !thread_.write(name = thread_.registers().rsp - 256, nothing.data(), nothing.size()))
    return -EFAULT;
  return make_call(thread_, SYS_openat, {folder, name, O_RDONLY | O_CLOEXEC});
}

// The probe pins the cycle counter by making its instruction fault. Any other signal is a crash. It is not
// delivered, since a handler or a core dump would only take time.
bool ProcessCopy::survives(int signal) {
  const std::uint64_t code = thread_.number_at(thread_.registers().rip, 3).value_or(0);
  constexpr std::uint64_t rdtsc = 0x310f;
  constexpr std::uint64_t rdtscp = 0xf9010f;
  if (signal != SIGSEGV || ((code & 0xffffU) != rdtsc && code != rdtscp)) fate_ = Fate::crashed;
  return fate_ == Fate::alive;
}

std::optional<TraceStop> ProcessCopy::run_to_stop() {
  for (int signal = 0;;) {
    const std::optional<Halt> halt = advance(Tracee::Until::system_call, std::exchange(signal, 0));
    if (!halt) return std::nullopt;
    if (std::optional<TraceStop> stop = thread_.stop_at(*halt)) return stop;
    if (halt->kind == Halt::Kind::system_call) see_call_through();
    if (halt->kind == Halt::Kind::signal && survives(halt->number)) signal = halt->number;
  }
}

Fate ProcessCopy::run_instruction(bool is_system_call) {
  const Tracee::Until until = is_system_call ? Tracee::Until::system_call : Tracee::Until::next_instruction;
  for (int signal = 0;;) {
    const std::optional<Halt> halt = advance(until, std::exchange(signal, 0));
    if (!halt || halt->is(Halt::Kind::signal, SIGTRAP)) return fate_;
    if (halt->kind == Halt::Kind::signal && survives(halt->number)) signal = halt->number;
    if (halt->kind != Halt::Kind::system_call) continue;
    if (!is_system_call) return fate_ = Fate::forbidden_call;
    see_call_through();
    return fate_;
  }
}

}  // namespace steplog::cli
