#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <mutex>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif
#ifdef __linux__
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

#include "cli/system/interrupt.hpp"
#include "cli/system/janitor.hpp"
#include "cli/system/process_tree.hpp"
#include "steplog/detail/base/limits.hpp"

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
  if (::pipe(ends.data()) != 0) fail("pipe", "create", errno);
  for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
  from.reset(ends[0]);
  to.reset(ends[1]);
}

std::uint64_t limit_of(decltype(RLIMIT_AS) resource) {
  rlimit limit{};
  return ::getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY ? ~std::uint64_t{0}
                                                                               : limit.rlim_cur;
}

// The descriptors that a child is started with.
struct ChildEnds {
  std::array<Descriptor, 2> outputs;
  Descriptor channel;
  int channel_number = child_channel_descriptor();
  /// The child writes the number of its error here if it cannot start its program.
  Descriptor failure;
  /// A traced child waits for a byte from this.
  Descriptor go_ahead;
};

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

bool waits_for_tracer(const Launch& launch) { return launch.traced || launch.attach; }

void detach(const Launch& launch, const ChildEnds& ends) {
  ::setpgid(0, 0);
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
  ::dup2(::open("/dev/null", O_RDWR | O_CLOEXEC), STDIN_FILENO);
  ::dup2(launch.attach ? STDIN_FILENO : ends.outputs[0].get(), STDOUT_FILENO);
  ::dup2(launch.attach ? STDIN_FILENO : ends.outputs[1].get(), STDERR_FILENO);
}

[[noreturn]] void become(const Launch& launch, char** words, char** environment, const ChildEnds& ends) {
#ifdef __linux__
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
  for (char byte = 0;
       waits_for_tracer(launch) && ::read(ends.go_ahead.get(), &byte, 1) < 0 && errno == EINTR;) {
  }
  if (!launch.interactive) detach(launch, ends);
  make_repeatable(launch);
  if (launch.with_channel) {
    ::dup2(ends.channel.get(), ends.channel_number);
    ::fcntl(ends.channel_number, F_SETFD, 0);  // dup2 does nothing if the two are one.
  }
  environ = environment;
  ::execvp(words[0], words);
  const int number = errno;
  ::_exit(::write(ends.failure.get(), &number, sizeof number) < 0 ? 126 : 127);
}

}  // namespace

struct Process::Handles {
  pid_t pid = -1;
  std::array<Descriptor, 2> outputs;
  Descriptor exit_notice;
  std::optional<CrashTracer> tracer;

  Handles() = default;
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;
  ~Handles() {
    if (pid <= 0) return;
    kill_tree(pid);
    reap();
  }

  // The group goes while its leader is still a zombie, so that its number cannot be another's yet.
  Exit reap() {
    ::kill(-pid, SIGKILL);
    ::kill(pid, SIGKILL);
    Janitor::forget_group(pid);
    tracer.reset();
    int status = 0;
    while (::waitpid(pid, &status, 0) < 0 && errno == EINTR) {
    }
    pid = -1;
    return WIFSIGNALED(status) ? Exit{0, WTERMSIG(status)} : Exit{WEXITSTATUS(status), 0};
  }

  [[nodiscard]] bool has_ended() const {
    siginfo_t ended{};
    ::waitid(P_PID, static_cast<id_t>(pid), &ended, WEXITED | WNOHANG | WNOWAIT);
    return ended.si_pid != 0 && ended.si_code != CLD_TRAPPED;
  }
};

Process::Process(const Launch& launch) : handles_(std::make_unique<Handles>()) {
  const std::vector<std::string> environment = environment_for(launch);
  std::vector<char*> word_pointers = pointers_to(launch.words);
  std::vector<char*> environment_pointers = pointers_to(environment);
  Descriptor failure;
  Descriptor go_ahead;
  ChildEnds ends;
  {
    // Not every system can make a pipe that is closed on exec from the first, so no thread may fork in
    // between.
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    if (std::array<int, 2> sockets{}; launch.with_channel) {
      if (::socketpair(AF_UNIX, SOCK_STREAM, 0, sockets.data()) != 0) fail("socket", "create", errno);
      channel_.emplace(sockets[0]);
      ends.channel.reset(sockets[1]);
      ::fcntl(sockets[1], F_SETFD, FD_CLOEXEC);
    }
    for (const std::size_t stream : {0U, 1U})
      open_pipe(handles_->outputs.at(stream), ends.outputs.at(stream));
    open_pipe(failure, ends.failure);
    if (waits_for_tracer(launch)) open_pipe(ends.go_ahead, go_ahead);
    handles_->pid = ::fork();
    if (handles_->pid < 0) fail(launch.words[0], "start", errno);
    if (handles_->pid == 0) become(launch, word_pointers.data(), environment_pointers.data(), ends);
    ends.failure.reset();
  }
  launch.interactive ? void(std::signal(SIGINT, SIG_IGN)) : Janitor::add_group(handles_->pid);
  if (launch.traced) handles_->tracer.emplace(handles_->pid, launch.game_lock);
  if (launch.attach) launch.attach(handles_->pid);
  if (waits_for_tracer(launch) && ::write(go_ahead.get(), "", 1) != 1) fail(launch.words[0], "start", errno);
  if (launch.attach) return;  // The child stops for its tracer, and may do so before the pipe is closed.
  int number = 0;
  while (::read(failure.get(), &number, sizeof number) < 0 && errno == EINTR) {
  }
  if (number != 0) fail(launch.words[0], "start", number);
  for (const Descriptor& output : handles_->outputs) ::fcntl(output.get(), F_SETFL, O_NONBLOCK);
#ifdef SYS_pidfd_open
  handles_->exit_notice.reset(static_cast<int>(::syscall(SYS_pidfd_open, handles_->pid, 0)));
#endif
}

Process::~Process() = default;

std::optional<Exit> Process::wait(std::chrono::milliseconds patience) {
  using std::chrono::steady_clock;
  const auto deadline = steady_clock::now() + patience;
  do {
    throw_if_interrupted();
    std::array<pollfd, 4> watched{{{handles_->exit_notice.get(), POLLIN, 0},
                                   {channel_ ? channel_->descriptor() : -1, POLLIN, 0},
                                   {handles_->outputs[0].get(), POLLIN, 0},
                                   {handles_->outputs[1].get(), POLLIN, 0}}};
    constexpr int blind_wait_ms = 2;
    ::poll(watched.data(), watched.size(),
           watched[0].fd < 0 ? blind_wait_ms : static_cast<int>(patience.count()));

    const bool has_ended = handles_->has_ended();
    for (const std::size_t stream : {0U, 1U}) {
      std::array<char, 65536> chunk;  // A whole pipe, so one read after the exit gets all that is left.
      const ssize_t count = ::read(handles_->outputs.at(stream).get(), chunk.data(), chunk.size());
      if (count > 0) keep_output(stream, {chunk.data(), static_cast<std::size_t>(count)});
      if (count == 0) handles_->outputs.at(stream).reset();
    }
    if (has_ended && handles_->tracer) stack_ = handles_->tracer->finish();
    if (has_ended) return handles_->reap();
    has_message_ = watched[1].revents != 0;
  } while (!has_message_ && steady_clock::now() < deadline);
  return std::nullopt;
}

unsigned affordable_jobs() {
  constexpr std::uint64_t files_per_job = 16;
  // A thread takes a stack, and glibc reserves twice 64 MiB to make its heap.
  constexpr std::uint64_t bytes_per_job = 160 * mebibyte;
  const std::uint64_t jobs =
      std::min(limit_of(RLIMIT_NOFILE) / files_per_job, limit_of(RLIMIT_AS) / bytes_per_job);
  return static_cast<unsigned>(std::clamp<std::uint64_t>(jobs, 1, std::numeric_limits<unsigned>::max()));
}

int child_channel_descriptor() {
  return static_cast<int>(std::min<std::uint64_t>(Channel::inherited, limit_of(RLIMIT_NOFILE) - 1));
}

Path own_program() {
  std::error_code unknown;
#ifdef __APPLE__
  std::array<char, 4096> path{};
  auto size = static_cast<std::uint32_t>(path.size());
  return _NSGetExecutablePath(path.data(), &size) == 0 ? std::filesystem::canonical(path.data(), unknown)
                                                       : Path();
#else
  return std::filesystem::read_symlink("/proc/self/exe", unknown);
#endif
}

bool Exit::is_abort() const { return signal == SIGABRT; }

bool Exit::is_kill() const { return signal == SIGKILL || code == 128 + SIGKILL; }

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
