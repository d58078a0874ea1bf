#pragma once

#include "log/header.hpp"
#include "log/v1/block.hpp"
#include "log/v1/record.hpp"
#include "os/file.hpp"

namespace steplog::detail {

/// Writes a compact log to a file, which the caller commits after `close`. Failures throw.
class CompactWriter {
 public:
  /// `paths` is the table that the fingerprints follow. It is looked at again for each block, and may grow.
  /// A log that was cut before its start has a start with no hash.
  CompactWriter(AtomicFile& file, const Header& header, const Start& start,
                const std::vector<std::string>& paths);

  /// Throws `Errc::misuse` unless the entry's Step is the clock's next.
  void add(const Entry& entry);
  /// `trailer` holds the notes that came after the last step.
  void close(bool finished, std::span<const Note> trailer = {});

 private:
  void put_notes(std::span<const Note> notes);
  void put(RecordKind kind, ByteSpan payload);
  void seal_block();

  AtomicFile& file_;
  const std::vector<std::string>& paths_;
  Clock clock_;
  bool unfinished_ = false;
  BlockBuilder block_;
  Buffer index_;
  Buffer record_;
};

}  // namespace steplog::detail
