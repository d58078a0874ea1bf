#include "cli/corpus/corpus.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>
#include <thread>

#include "cli/system/process.hpp"

namespace steplog::cli {
namespace {

namespace fs = std::filesystem;

std::vector<Path> recordings_under(const Path& folder) {
  std::vector<Path> found;
  std::error_code error;
  for (fs::recursive_directory_iterator at(folder, error); !error && at != fs::end(at); at.increment(error)) {
    std::error_code unknown;  // A dangling link is listed, so that it fails and is not skipped.
    if (at->path().extension() == ".steplog" && !at->is_directory(unknown)) found.push_back(at->path());
  }
  if (error)
    throw Error(Errc::io, fmt::format("{}: cannot list all of it: {}", to_utf8(folder), error.message()));
  if (found.empty()) reject(fmt::format("{}: holds no .steplog recordings", to_utf8(folder)));
  std::sort(found.begin(), found.end());
  return found;
}

}  // namespace

std::vector<Path> find_recordings(const std::vector<Path>& places) {
  std::vector<Path> recordings;
  std::set<Path> seen;
  for (const Path& place : places) {
    std::error_code ignored;
    for (const Path& path : fs::is_directory(place, ignored) ? recordings_under(place) : std::vector{place}) {
      if (seen.insert(path.lexically_normal()).second) recordings.push_back(path);
    }
  }
  return recordings;
}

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
  const std::size_t threads = std::min<std::size_t>(count, jobs != 0 ? jobs : usable_cores());
  while (helpers.size() + 1 < threads) helpers.emplace_back(work);
  work();
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace steplog::cli
