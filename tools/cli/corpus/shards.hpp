#pragma once

#include "cli/system/common.hpp"

namespace steplog::cli {

/// One of several parts of a corpus.
struct Shard {
  /// From 1.
  std::uint64_t index = 1;
  std::uint64_t count = 1;
  /// Of the whole corpus, so that shards of different ones are not merged.
  std::string corpus{};
  std::uint64_t corpus_size = 0;

  /// Reads "K/N". Throws `Errc::invalid_argument`.
  static Shard parse(std::string_view text);

  /// This shard's recordings, in their order. Shards get about equal numbers of steps, and every machine
  /// that has the same files comes to the same split. Fills in the corpus.
  std::vector<Path> take(const std::vector<Path>& recordings);
};

}  // namespace steplog::cli
