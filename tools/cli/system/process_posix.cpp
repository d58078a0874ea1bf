#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#ifdef __linux__
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

#include "cli/system/interrupt.hpp"
#include "cli/system/process.hpp"

extern char** environ;

namespace steplog::cli {

// Closes a file descriptor when it is destroyed.
class Descriptor {
 public:
  Descriptor() = default;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(); }

  [[nodiscard]] int get() const { return fd_; }
  void reset(int fd = -1) {
    if (fd_ >= 0) ::close(fd_);
    fd_ = fd;
  }

 private:
  int fd_ = -1;
};

namespace {

[[noreturn]] void fail(std::string_view subject, std::string_view action, int number) {
  throw Error(Errc::io,
              fmt::format("{}: cannot {}: {}", subject, action, std::generic_category().message(number)));
}

void open_pipe(Descriptor& from, Descriptor& to) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail("pipe", "create", errno);
  from.reset(ends[0]);
  to.reset(ends[1]);
}

std::vector<std::string> environment_for(const Launch& launch) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!launch.environment.contains(std::string(*entry, std::strcspn(*entry, "="))))
      entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : launch.environment) {
    if (value) entries.push_back(fmt::format("{}={}", name, *value));
  }
  return entries;
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// These run between fork and exec, so they may not allocate.

void make_repeatable([[maybe_unused]] const Launch& launch) {
#ifdef __linux__
  if (launch.fixed_addresses)
    ::personality(static_cast<unsigned>(::personality(0xffffffff)) | ADDR_NO_RANDOMIZE);
  cpu_set_t cpus;
  if (!launch.only_cpu || ::sched_getaffinity(0, sizeof cpus, &cpus) != 0) return;
  for (std::size_t cpu = 0, usable = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &cpus) && usable++ != *launch.only_cpu) CPU_CLR(cpu, &cpus);
  }
  ::sched_setaffinity(0, sizeof cpus, &cpus);
  // A batch thread that wakes does not push aside the one that is running.
  const sched_param no_priority{};
  ::sched_setscheduler(0, SCHED_BATCH, &no_priority);
#endif
}

void detach(const Launch& launch, int errors) {
  ::setpgid(0, 0);
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
  const int nothing = ::open("/dev/null", O_RDWR | O_CLOEXEC);
  ::dup2(nothing, STDIN_FILENO);
  ::dup2(
      launch.output.empty() ? nothing : ::open(launch.output.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600),
      STDOUT_FILENO);
  ::dup2(errors, STDERR_FILENO);
}

[[noreturn]] void become(const Launch& launch, char** words, char** environment, int errors, int channel,
                         int failure) {
#ifdef __linux__
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
  if (!launch.interactive) detach(launch, errors);
  make_repeatable(launch);
  if (channel >= 0) ::dup2(channel, Channel::inherited);
  environ = environment;
  ::execvp(words[0], words);
  const int number = errno;
  ::_exit(::write(failure, &number, sizeof number) < 0 ? 126 : 127);
}

}  // namespace

struct Process::Handles {
  pid_t pid = -1;
  Descriptor errors;
  Descriptor exit_notice;

  // The group goes while its leader is still a zombie, so that its number cannot be another's yet.
  Exit reap() {
    ::kill(-pid, SIGKILL);
    ::kill(pid, SIGKILL);
    int status = 0;
    while (::waitpid(pid, &status, 0) < 0 && errno == EINTR) {
    }
    pid = -1;
    return WIFSIGNALED(status) ? Exit{0, WTERMSIG(status)} : Exit{WEXITSTATUS(status), 0};
  }
};

Process::Process(const Launch& launch) : handles_(std::make_unique<Handles>()) {
  const std::vector<std::string> environment = environment_for(launch);
  std::vector<char*> word_pointers = pointers_to(launch.words);
  std::vector<char*> environment_pointers = pointers_to(environment);
  Descriptor errors_in, failure, failure_in, far_end;
  if (std::array<int, 2> ends{}; launch.with_channel) {
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      fail("socket", "create", errno);
    channel_.emplace(ends[0]);
    far_end.reset(ends[1]);
  }
  open_pipe(handles_->errors, errors_in);
  open_pipe(failure, failure_in);

  handles_->pid = ::fork();
  if (handles_->pid < 0) fail(launch.words[0], "start", errno);
  if (handles_->pid == 0)
    become(launch, word_pointers.data(), environment_pointers.data(), errors_in.get(), far_end.get(),
           failure_in.get());
  failure_in.reset();
  if (launch.interactive) std::signal(SIGINT, SIG_IGN);
  int number = 0;
  while (::read(failure.get(), &number, sizeof number) < 0 && errno == EINTR) {
  }
  if (number != 0) {
    handles_->reap();
    fail(launch.words[0], "start", number);
  }
  ::fcntl(handles_->errors.get(), F_SETFL, O_NONBLOCK);
#ifdef SYS_pidfd_open
  handles_->exit_notice.reset(static_cast<int>(::syscall(SYS_pidfd_open, handles_->pid, 0)));
#endif
}

Process::~Process() {
  if (handles_->pid > 0) handles_->reap();
}

std::optional<Exit> Process::wait(std::chrono::milliseconds patience) {
  using std::chrono::steady_clock;
  const auto deadline = steady_clock::now() + patience;
  do {
    throw_if_interrupted();
    std::array<pollfd, 3> watched{{{handles_->errors.get(), POLLIN, 0},
                                   {handles_->exit_notice.get(), POLLIN, 0},
                                   {channel_ ? channel_->descriptor() : -1, POLLIN, 0}}};
    constexpr int blind_wait_ms = 2;
    ::poll(watched.data(), watched.size(),
           watched[1].fd < 0 ? blind_wait_ms : static_cast<int>(patience.count()));

    siginfo_t ended{};
    ::waitid(P_PID, static_cast<id_t>(handles_->pid), &ended, WEXITED | WNOHANG | WNOWAIT);
    std::array<char, 65536> chunk;  // A whole pipe, so one read after the exit gets all that is left.
    const ssize_t count = ::read(handles_->errors.get(), chunk.data(), chunk.size());
    if (count > 0) keep_error_output({chunk.data(), static_cast<std::size_t>(count)});
    if (count == 0) handles_->errors.reset();
    if (ended.si_pid != 0) return handles_->reap();
    has_message_ = watched[2].revents != 0;
  } while (!has_message_ && steady_clock::now() < deadline);
  return std::nullopt;
}

Path own_program() {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/self/exe", unknown);
}

unsigned usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    return static_cast<unsigned>(CPU_COUNT(&allowed));
#endif
  return static_cast<unsigned>(std::max(1L, ::sysconf(_SC_NPROCESSORS_ONLN)));
}

bool Exit::is_abort() const { return signal == SIGABRT; }

std::string Exit::describe() const {
  if (signal == 0) return fmt::format("exit code {}", code);
  const std::map<int, const char*> names{{SIGSEGV, "SIGSEGV"}, {SIGABRT, "SIGABRT"}, {SIGFPE, "SIGFPE"},
                                         {SIGILL, "SIGILL"},   {SIGBUS, "SIGBUS"},   {SIGKILL, "SIGKILL"},
                                         {SIGTRAP, "SIGTRAP"}, {SIGTERM, "SIGTERM"}, {SIGPIPE, "SIGPIPE"},
                                         {SIGINT, "SIGINT"}};
  return names.contains(signal) ? fmt::format("signal {} ({})", signal, names.at(signal))
                                : fmt::format("signal {}", signal);
}

}  // namespace steplog::cli
