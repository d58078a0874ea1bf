#include "cli/corpus/corpus.hpp"

#include <algorithm>
#include <atomic>
#include <fstream>
#include <mutex>
#include <set>
#include <thread>

#include "cli/system/process.hpp"
#include "log/v1/record.hpp"
#include "os/system.hpp"

namespace steplog::cli {
namespace {

namespace fs = std::filesystem;

// Some systems and archives write names in capitals.
bool is_named_as_recording(const Path& path) {
  std::string extension = to_utf8(path.extension());
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension == ".steplog";
}

// `outer` has the folders that this one is in, since a link may lead back to one of them.
void search_folder(const Path& folder, const FileTest& also_takes, std::vector<Path>& outer,
                   std::vector<Path>& found) {
  std::error_code error;
  const Path real = without_links(folder);
  if (std::find(outer.begin(), outer.end(), real) != outer.end()) return;
  outer.push_back(real);
  for (fs::directory_iterator at(folder, error); !error && at != fs::end(at); at.increment(error)) {
    std::error_code unknown;
    if (at->is_directory(unknown)) {
      if (!fs::exists(at->path() / failed_runs_marker, unknown))
        search_folder(at->path(), also_takes, outer, found);
    } else if (is_named_as_recording(at->path())) {
      found.push_back(at->path());  // Also if it is a dangling link, which then fails and is not skipped.
    } else if (at->is_symlink(unknown) && !at->exists(unknown)) {
      fmt::print(stderr,
                 "steplog: warning: {} is a link to nothing, so any recordings behind it are left out\n",
                 printable(to_utf8(at->path())));
    } else if (also_takes && also_takes(at->path())) {
      found.push_back(at->path());
    }
  }
  if (error)
    throw Error(Errc::io, fmt::format("{}: cannot list all of it: {}", to_utf8(folder), error.message()));
  outer.pop_back();
}

std::vector<Path> recordings_under(const Path& folder, const FileTest& also_takes) {
  std::vector<Path> outer;
  std::vector<Path> found;
  search_folder(folder, also_takes, outer, found);
  if (found.empty()) reject(fmt::format("{}: holds no .steplog recordings", to_utf8(folder)));
  std::sort(found.begin(), found.end());
  return found;
}

}  // namespace

std::vector<Path> find_recordings(const std::vector<Path>& places, const FileTest& also_takes) {
  std::vector<Path> recordings;
  std::set<Path> seen;
  for (const Path& place : places) {
    std::error_code ignored;
    for (const Path& path :
         fs::is_directory(place, ignored) ? recordings_under(place, also_takes) : std::vector{place}) {
      if (seen.insert(path.lexically_normal()).second) recordings.push_back(path);
    }
  }
  return recordings;
}

std::string head_of(const Path& file) {
  std::string head(256, '\0');
  std::error_code ignored;
  if (fs::is_regular_file(file, ignored))
    std::ifstream(file, std::ios::binary).read(head.data(), static_cast<std::streamsize>(head.size()));
  return head;
}

bool begins_as_recording(const Path& file) { return head_of(file).starts_with(text_of(magic)); }

void run_parallel(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& job) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;  // It guards `failure`.
  std::exception_ptr failure;
  const auto work = [&] {
    try {
      for (std::size_t i = next++; i < count; i = next++) job(i);
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (!failure) failure = std::current_exception();
      next = count;
    }
  };
  std::vector<std::thread> helpers;
  const std::size_t threads =
      std::min<std::size_t>({count, jobs != 0 ? jobs : cpu_count(), affordable_jobs()});
  helpers.reserve(threads);
  try {
    while (helpers.size() + 1 < threads) helpers.emplace_back(work);
  } catch (const std::system_error&) {  // The threads that there are do all the jobs.
  }
  work();
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace steplog::cli
