#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <set>

#include "cli/system/process_tree.hpp"

namespace steplog::cli {
namespace {

Path proc_folder(int process) { return Path("/proc") / std::to_string(process); }

std::vector<std::string> zero_ended_words(const Path& file) {
  std::vector<std::string> words;
  std::ifstream in(file, std::ios::binary);
  for (std::string word; std::getline(in, word, '\0');) words.push_back(word);
  return words;
}

template <class Visit>
void each_numbered_entry(const Path& folder, const Visit& visit) {
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error); !error && at != end(at); at.increment(error)) {
    if (const auto number = parse_decimal(at->path().filename().string()))
      visit(static_cast<int>(*number), at->path());
  }
}

int parent_of(const Path& folder) {
  std::string line;
  std::getline(std::ifstream(folder / "stat"), line);
  // The name in brackets may hold anything. After it come a letter for the state, and the parent.
  const std::size_t name_end = line.rfind(')');
  return name_end == std::string::npos || name_end + 4 > line.size() ? 0 : std::atoi(&line[name_end + 4]);
}

bool has_open(const Path& process_folder, const struct stat& file) {
  bool found = false;
  each_numbered_entry(process_folder / "fd", [&](int /*descriptor*/, const Path& link) {
    struct stat opened {};
    found = found || (::stat(link.c_str(), &opened) == 0 && opened.st_dev == file.st_dev &&
                      opened.st_ino == file.st_ino);
  });
  return found;
}

}  // namespace

std::optional<int> lock_holder(const Path& file) {
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0) return std::nullopt;
  // A line reads "1: FLOCK ADVISORY WRITE PID MAJOR:MINOR:INODE 0 EOF". Its device is not the one that stat
  // gives on every file system, so the process's own descriptors have the last word.
  std::ifstream locks("/proc/locks");
  const std::string inode = fmt::format(":{} ", status.st_ino);
  for (std::string line; std::getline(locks, line);) {
    const std::size_t mode = line.find(" WRITE ");
    if (mode == std::string::npos || line.find(inode) == std::string::npos) continue;
    const int holder = std::atoi(&line[mode + 7]);
    if (holder > 0 && holder != ::getpid() && has_open(proc_folder(holder), status)) return holder;
  }
  return std::nullopt;
}

// Each is stopped as it is found, so that it starts no more children and keeps those that it has.
void kill_tree(int root) {
  std::set<int> tree{root};
  ::kill(root, SIGSTOP);
  for (std::size_t known = 0; known != tree.size();) {
    known = tree.size();
    each_numbered_entry("/proc", [&](int process, const Path& folder) {
      if (tree.contains(parent_of(folder)) && tree.insert(process).second) ::kill(process, SIGSTOP);
    });
  }
  for (const int process : tree) ::kill(process, SIGKILL);
}

std::optional<Launch> launch_of(int process) {
  Launch launch{zero_ended_words(proc_folder(process) / "cmdline")};
  std::error_code unknown;
  const Path program = std::filesystem::read_symlink(proc_folder(process) / "exe", unknown);
  if (unknown || launch.words.empty()) return std::nullopt;
  launch.words[0] = program;
  for (const std::string& entry : zero_ended_words(proc_folder(process) / "environ")) {
    const std::size_t equals = entry.find('=');
    if (equals != std::string::npos) launch.environment[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
  return launch;
}

Path working_folder_of(int process) {
  std::error_code unknown;
  return std::filesystem::read_symlink(proc_folder(process) / "cwd", unknown);
}

}  // namespace steplog::cli
