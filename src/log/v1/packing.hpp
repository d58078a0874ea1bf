#pragma once

#include <functional>
#include <memory>

#include "steplog/detail/base/bytes.hpp"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

// Compression. "Packed" bytes are the unpacked size as 64 bits, then one zstd frame.
namespace steplog::detail {

/// Compresses with zstd. It keeps its context, so reuse it.
class Packer {
 public:
  Packer();

  /// Appends `parts`, packed as one, to `out`. Each part of some size gets its own entropy tables.
  void pack(std::span<const ByteSpan> parts, Buffer& out);

 private:
  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> context_;
};

/// Decompresses what a Packer made, from bytes that are not trusted.
class Unpacker {
 public:
  Unpacker();

  /// Takes memory only as the bytes really come out, whatever size they claim. Throws `Errc::limit` past
  /// `max_bytes`, or `Errc::damaged`. While something large comes out, `check_limits` is given its beginning
  /// now and then. That may throw `Errc::limit` to stop early; any other Error means that it needs more
  /// bytes.
  void unpack(ByteSpan packed, std::uint64_t max_bytes, Buffer& into,
              const std::function<void(ByteSpan)>& check_limits = {});

 private:
  void reset();

  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> context_;
};

/// Turns `rows` rows of `columns` bytes into `columns` rows of `rows` bytes.
void transpose(const std::uint8_t* from, std::size_t rows, std::size_t columns, std::uint8_t* to);

}  // namespace steplog::detail
