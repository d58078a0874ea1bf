#include "steplog/analysis/corpus.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <numeric>
#include <set>
#include <thread>

namespace steplog::detail {
namespace {

namespace fs = std::filesystem;

std::vector<Path> recordings_under(const Path& folder) {
  std::vector<Path> found;
  std::error_code error;
  for (fs::recursive_directory_iterator at(folder, error); !error && at != fs::end(at); at.increment(error)) {
    std::error_code unknown;  // A dangling link is listed, so that it fails and is not skipped.
    if (at->path().extension() == ".steplog" && !at->is_directory(unknown)) found.push_back(at->path());
  }
  if (error) throw Error(Errc::io, cat(to_utf8(folder), ": cannot list all of it: ", error.message()));
  if (found.empty())
    throw Error(Errc::invalid_argument, cat(to_utf8(folder), ": holds no .steplog recordings"));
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
  std::mutex mutex;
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

std::vector<Outcome> run_corpus(std::size_t count, unsigned jobs,
                                const std::function<Outcome(std::size_t, const OnProgress&)>& job,
                                const std::function<void(const Outcome&)>& on_outcome,
                                const OnProgress& on_progress) {
  std::vector<Outcome> outcomes(count);
  std::vector<double> done(count);
  std::vector<bool> ready(count);
  std::size_t given = 0;
  std::mutex mutex;
  run_parallel(count, jobs, [&](std::size_t i) {
    Outcome outcome = job(i, [&](double fraction) {
      const std::lock_guard lock(mutex);
      done[i] = std::max(fraction, 0.0);
      if (on_progress)
        on_progress(count == 1 ? fraction
                               : std::reduce(done.begin(), done.end()) / static_cast<double>(count));
    });
    const std::lock_guard lock(mutex);
    outcomes[i] = std::move(outcome);
    done[i] = 1;
    ready[i] = true;
    for (; given < count && ready[given]; ++given) {
      if (on_outcome) on_outcome(outcomes[given]);
    }
  });
  return outcomes;
}

}  // namespace steplog::detail
