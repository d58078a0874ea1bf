#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <mutex>
#include <set>

#include "cli/system/janitor.hpp"
#include "cli/system/process_tree.hpp"
#include "os/channel.hpp"

namespace steplog::cli {
namespace {

// A message is one of these letters and then its subject.
constexpr char added_folder = 'F';
constexpr char forgotten_folder = 'f';
constexpr char added_group = 'G';
constexpr char forgotten_group = 'g';

std::mutex janitor_mutex;  // It guards `to_janitor`.
std::optional<Channel> to_janitor;
pid_t janitor_id = -1;

void tell_janitor(char letter, const std::string& subject) {
  const std::lock_guard lock(janitor_mutex);
  if (to_janitor) to_janitor->send(bytes_of(letter + subject));
}

void remove_with_its_games(const Path& folder) {
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error); !error && at != end(at); at.increment(error)) {
    if (const std::optional<int> game = lock_holder(at->path()); game && at->path().filename() == "progress")
      kill_tree(*game);
  }
  // A game that is still dying may add one last file.
  for (int tries = 0; tries < 10 && (std::filesystem::remove_all(folder, error), error); ++tries)
    ::usleep(10'000);
}

[[noreturn]] void be_janitor(const Channel& command) {
  ::setsid();  // So that a signal to the command's whole group spares it.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (stream != command.descriptor()) ::close(stream);
  }
  std::set<std::string> folders;
  std::set<std::string> groups;
  while (const std::optional<Buffer> message = command.receive()) {
    const char letter = text_of(*message)[0];
    const std::string subject(text_of(*message).substr(1));
    std::set<std::string>& list = letter == added_folder || letter == forgotten_folder ? folders : groups;
    letter == added_folder || letter == added_group ? void(list.insert(subject)) : void(list.erase(subject));
  }
  for (const std::string& leader : groups) ::kill(-std::stoi(leader), SIGKILL);
  for (const std::string& folder : folders) remove_with_its_games(folder);
  ::_exit(0);
}

}  // namespace

Janitor::Janitor() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) return;
  to_janitor.emplace(ends[0]);
  const Channel far_end(ends[1]);
  janitor_id = ::fork();
  if (janitor_id <= 0) to_janitor.reset();
  if (janitor_id == 0) be_janitor(far_end);
}

Janitor::~Janitor() {
  const std::lock_guard lock(janitor_mutex);
  to_janitor.reset();
  if (janitor_id > 0) ::waitpid(janitor_id, nullptr, 0);
}

void Janitor::add_folder(const Path& folder) { tell_janitor(added_folder, folder.string()); }
void Janitor::forget_folder(const Path& folder) { tell_janitor(forgotten_folder, folder.string()); }
void Janitor::add_group(int leader) { tell_janitor(added_group, std::to_string(leader)); }
void Janitor::forget_group(int leader) { tell_janitor(forgotten_group, std::to_string(leader)); }

}  // namespace steplog::cli
