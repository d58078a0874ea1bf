#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "host/background_verifier.hpp"
#include "run/runner.hpp"

namespace steplog::detail {

// Until the process stores its verdict, this reads as a crash at the step that it has come to.
struct BackgroundVerifier::Shared {
  Report report{Verdict::crashed, false, 0};
};

BackgroundVerifier::BackgroundVerifier(const GameType& type, const Options& options) {
  void* memory = ::mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return;
  shared_ = new (memory) Shared;
  const pid_t viewer = ::getpid();
  process_ = ::fork();
  if (process_ < 0) shared_->report.verdict = Verdict::error;
  if (process_ != 0) return;

  const int nothing = ::open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(nothing, stream);
  ::setpriority(PRIO_PROCESS, 0, 10);
  try {
    Runner runner(type, options, {});
    while (runner.session().running() && (runner.index() % 1024 != 0 || ::getppid() == viewer)) {
      shared_->report = {Verdict::crashed, true, runner.index()};
      runner.step();
    }
    const Result result = runner.session().finish();
    shared_->report = {result.verdict, result.step.has_value(), result.step.value_or(0)};
  } catch (...) {
    ::_exit(1);
  }
  ::_exit(0);
}

BackgroundVerifier::~BackgroundVerifier() {
  if (process_ > 0) {
    ::kill(process_, SIGKILL);
    ::waitpid(process_, nullptr, 0);
  }
  if (shared_ != nullptr) ::munmap(shared_, sizeof(Shared));
}

std::optional<BackgroundVerifier::Report> BackgroundVerifier::report() {
  if (process_ > 0 && ::waitpid(process_, nullptr, WNOHANG) != 0) process_ = -1;
  if (process_ > 0 || shared_ == nullptr) return std::nullopt;
  return shared_->report;
}

}  // namespace steplog::detail
