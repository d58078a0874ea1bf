#include "cli/corpus/shards.hpp"

#include <algorithm>
#include <fstream>
#include <numeric>

#include "cli/logs/reading.hpp"
#include "steplog/detail/base/kernels.hpp"

namespace steplog::cli {
namespace {

std::uint64_t steps_in(const Path& recording) {
  try {
    LogReader log(recording);
    if (!log.declared_end()) log.seek(all_steps);
    return log.declared_end().value_or(log.position()) - log.start().index;
  } catch (const Error&) {
    return 0;  // It still goes to a shard, and fails there.
  }
}

// A log that is recorded anew may keep its name, its steps and its size.
std::uint64_t digest_of(const Path& recording) {
  HashState state;
  kernels().hash_begin(state);
  std::ifstream file(recording, std::ios::binary);
  for (std::vector<char> chunk(65536); file;) {
    file.read(chunk.data(), static_cast<std::streamsize>(chunk.size()));
    kernels().hash_more(state, chunk.data(), static_cast<std::size_t>(file.gcount()));
  }
  return kernels().hash_end(state);
}

}  // namespace

Shard Shard::parse(std::string_view text) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  Shard shard{parse_decimal(text.substr(0, slash)).value_or(0),
              parse_decimal(text.substr(std::min(slash + 1, text.size()))).value_or(0)};
  if (shard.index == 0 || shard.index > shard.count) {
    reject(fmt::format("--shard needs K/N, with K from 1 to N, not '{}'", text));
  }
  return shard;
}

std::vector<Path> Shard::take(const std::vector<Path>& recordings) {
  std::vector<std::uint64_t> steps;
  std::string listing;
  for (const Path& recording : recordings) {
    steps.push_back(steps_in(recording));
    listing += fmt::format("{} {}\n", to_utf8(recording.filename()), digest_of(recording));
  }
  corpus = hex(xxh3(listing.data(), listing.size()));
  corpus_size = recordings.size();

  // Longest first, each to the shard that has least so far.
  std::vector<std::size_t> order(recordings.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return steps[a] > steps[b]; });
  std::vector<std::uint64_t> loads(
      static_cast<std::size_t>(std::min<std::uint64_t>(count, recordings.size())));
  std::vector<bool> is_mine(recordings.size());
  for (const std::size_t i : order) {
    const auto lightest = std::min_element(loads.begin(), loads.end());
    *lightest += steps[i] + 1;
    is_mine[i] = static_cast<std::uint64_t>(lightest - loads.begin()) + 1 == index;
  }
  std::vector<Path> mine;
  for (std::size_t i = 0; i < recordings.size(); ++i) {
    if (is_mine[i]) mine.push_back(recordings[i]);
  }
  return mine;
}

}  // namespace steplog::cli
