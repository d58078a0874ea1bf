#include "cli/machine/tracee.hpp"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>
#include <thread>

namespace steplog::cli {
namespace {

// Most halts come within microseconds, which is far less than the shortest sleep.
constexpr std::uint64_t busy_polls = 400;

void require_traced(long result) {
  if (result < 0)
    throw TraceProblem(
        fmt::format("the game cannot be traced here ({})", std::generic_category().message(errno)));
}

}  // namespace

user_regs_struct Tracee::registers() const {
  user_regs_struct registers{};
  require_traced(::ptrace(PTRACE_GETREGS, id_, nullptr, &registers));
  return registers;
}

void Tracee::set_registers(const user_regs_struct& registers) const {
  require_traced(::ptrace(PTRACE_SETREGS, id_, nullptr, &registers));
}

std::size_t Tracee::read_vectors(std::span<std::uint8_t> area) const {
  iovec part{area.data(), area.size()};
  require_traced(::ptrace(PTRACE_GETREGSET, id_, std::uintptr_t{NT_X86_XSTATE}, &part));
  return part.iov_len;
}

void Tracee::write_vectors(std::span<std::uint8_t> area) const {
  iovec part{area.data(), area.size()};
  require_traced(::ptrace(PTRACE_SETREGSET, id_, std::uintptr_t{NT_X86_XSTATE}, &part));
}

bool Tracee::read(std::uint64_t address, void* into, std::size_t size) const {
  const iovec here{into, size};
  const iovec there{reinterpret_cast<void*>(address), size};
  return ::process_vm_readv(id_, &here, 1, &there, 1, 0) == static_cast<ssize_t>(size);
}

bool Tracee::write(std::uint64_t address, const void* from, std::size_t size) const {
  const iovec here{const_cast<void*>(from), size};
  const iovec there{reinterpret_cast<void*>(address), size};
  return ::process_vm_writev(id_, &here, 1, &there, 1, 0) == static_cast<ssize_t>(size);
}

// A changed run may have stored anything into its TraceStop.
Buffer Tracee::read(const TraceStop::Bytes& bytes) const {
  constexpr std::uint64_t most_bytes = std::uint64_t{1} << 30U;
  std::vector<std::uint8_t> copy(std::min(bytes.size, most_bytes));
  return bytes.size <= most_bytes && read(bytes.address, copy.data(), copy.size()) ? Buffer(copy) : Buffer();
}

std::optional<std::uint64_t> Tracee::number_at(std::uint64_t address, std::size_t size) const {
  std::uint64_t number = 0;
  return read(address, &number, size) ? std::optional(number) : std::nullopt;
}

// Only POKEDATA may write to a page that the game cannot. It takes whole words.
void Tracee::overwrite(std::uint64_t address, std::uint64_t value, std::size_t size) const {
  if (write(address, &value, size)) return;
  for (std::uint64_t at = address; at != address + size; ++at, value >>= 8U) {
    const std::uint64_t shift = 8 * (at % 8);
    const std::uint64_t others = number_at(at - at % 8).value_or(0) & ~(std::uint64_t{0xff} << shift);
    require_traced(::ptrace(PTRACE_POKEDATA, id_, at - at % 8, others | (value & 0xffU) << shift));
  }
}

std::vector<Mapping> Tracee::mappings() const {
  std::vector<Mapping> all;
  std::ifstream file(fmt::format("/proc/{}/maps", id_));
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    Mapping& mapping = all.emplace_back();
    std::uint64_t end = 0;
    char dash = 0;
    std::string rights;
    std::string unused;
    words >> std::hex >> mapping.address >> dash >> end >> rights >> unused >> unused >> unused >> std::ws;
    std::getline(words, mapping.name);
    mapping.size = end - mapping.address;
    mapping.is_writable = rights.find('w') != std::string::npos;
    mapping.is_code = rights.find('x') != std::string::npos;
    mapping.is_shared = rights.find('s') != std::string::npos;
  }
  return all;
}

std::optional<TraceStop> Tracee::stop_at(const Halt& halt) const {
  if (!halt.is(Halt::Kind::signal, SIGTRAP)) return std::nullopt;
  constexpr std::uint64_t int3 = 0xcc;
  const user_regs_struct now = registers();
  TraceStop stop;
  if (now.rax != trace_stop_mark || number_at(now.rip - 1, 1) != int3 || !read(now.rdi, &stop, sizeof stop))
    return std::nullopt;
  return stop;
}

Tracee Tracee::new_child() const {
  unsigned long child = 0;
  require_traced(::ptrace(PTRACE_GETEVENTMSG, id_, nullptr, &child));
  return Tracee(static_cast<int>(child));
}

// A thread that has just been killed cannot be resumed, and the next poll tells of its end.
void Tracee::resume(Until until, int signal) const {
  const auto request = until == Until::signal        ? PTRACE_CONT
                       : until == Until::system_call ? PTRACE_SYSCALL
                                                     : PTRACE_SYSEMU_SINGLESTEP;
  ::ptrace(request, id_, nullptr, std::intptr_t{signal});
}

std::optional<Halt> Tracee::poll(bool keeps_zombie) const {
  siginfo_t event{};
  const auto look = [&](int which) {
    return ::waitid(P_PID, static_cast<id_t>(id_), &event, which | WNOHANG | __WALL) == 0;
  };
  if (!look(WEXITED | WSTOPPED | (keeps_zombie ? WNOWAIT : 0))) return Halt{};
  if (event.si_pid == 0) return std::nullopt;
  if (event.si_code != CLD_TRAPPED) return Halt{};
  const int status = event.si_status;
  if (keeps_zombie) look(WSTOPPED);
  if (status == (SIGTRAP | 0x80)) return Halt{Halt::Kind::system_call, 0};
  return status >> 8 != 0 ? Halt{Halt::Kind::event, status >> 8} : Halt{Halt::Kind::signal, status};
}

std::optional<Halt> Tracee::wait(const std::function<bool()>& is_late) const {
  for (std::uint64_t idle_polls = 1;; ++idle_polls) {
    if (const std::optional<Halt> halt = poll()) return halt;
    if (idle_polls >= busy_polls / 4 && idle_polls % 8 == 0 && is_late()) return std::nullopt;
    rest_between_polls(idle_polls);
  }
}

// On a busy machine a yield gives away a whole turn on the CPU, but a thread that has slept gets it back at
// once.
void rest_between_polls(std::uint64_t idle_polls) {
  using namespace std::chrono_literals;
  thread_local std::chrono::steady_clock::time_point busy_until;
  const auto now = std::chrono::steady_clock::now();
  if (idle_polls >= busy_polls || now < busy_until)
    return std::this_thread::sleep_for(idle_polls < 4 * busy_polls ? 20us : 1ms);
  std::this_thread::yield();
  if (std::chrono::steady_clock::now() - now > 1ms) busy_until = now + 100ms;
}

}  // namespace steplog::cli
