#include "steplog/log/packing.hpp"

#include <zstd.h>

#include <algorithm>
#include <new>

#include "steplog/base/error.hpp"
#include "steplog/base/limits.hpp"
#include "steplog/base/text.hpp"

namespace steplog::detail {
namespace {

constexpr int level = 1;
// Wide enough for one saved state to refer to the one before, and a bound on what reading may allocate.
constexpr int window_log = 22;

}  // namespace

Packer::Packer() : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!context_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_windowLog, window_log);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_contentSizeFlag, 0);
}

void Packer::pack(std::span<const ByteSpan> parts, Buffer& out) {
  std::uint64_t total = 0;
  for (const ByteSpan& part : parts) total += part.size();
  out.put(total);
  ZSTD_CCtx_reset(context_.get(), ZSTD_reset_session_only);
  ZSTD_CCtx_setPledgedSrcSize(context_.get(), total);

  const auto push = [&](ByteSpan bytes, ZSTD_EndDirective then) {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    for (std::size_t unflushed = 1; in.pos < in.size || (then != ZSTD_e_continue && unflushed != 0);) {
      const std::size_t room = ZSTD_CStreamOutSize();
      ZSTD_outBuffer to{out.extend(room), room, 0};
      unflushed = ZSTD_compressStream2(context_.get(), &to, &in, then);
      out.truncate(out.size() - (room - to.pos));
      if (ZSTD_isError(unflushed) != 0)
        throw Error(Errc::io, cat("cannot compress: ", ZSTD_getErrorName(unflushed)));
    }
  };
  constexpr std::size_t worth_own_tables = 512;
  for (const ByteSpan& part : parts)
    push(part, part.size() >= worth_own_tables ? ZSTD_e_flush : ZSTD_e_continue);
  push({}, ZSTD_e_end);
}

Unpacker::Unpacker() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!context_) throw std::bad_alloc();
  ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, window_log);
}

void Unpacker::unpack(ByteSpan packed, std::uint64_t max_bytes, Buffer& into) {
  ByteReader head(packed);
  const auto size = head.get<std::uint64_t>();
  if (size > max_bytes) {
    throw Error(Errc::limit, cat("a record unpacks to ", size, " bytes, and the limit is ", max_bytes));
  }
  ZSTD_DCtx_reset(context_.get(), ZSTD_reset_session_only);
  ZSTD_inBuffer in{head.rest().data(), head.rest().size(), 0};
  into.clear();
  for (std::size_t unfinished = 1; unfinished != 0;) {
    const auto room = static_cast<std::size_t>(std::min(size - into.size(), 4 * mebibyte) + 1);
    ZSTD_outBuffer to{into.extend(room), room, 0};
    unfinished = ZSTD_decompressStream(context_.get(), &to, &in);
    into.truncate(into.size() - (room - to.pos));
    const bool starved = unfinished != 0 && in.pos == in.size && to.pos < room;
    if (ZSTD_isError(unfinished) != 0 || starved || into.size() > size) {
      throw Error(Errc::damaged, "a record does not decompress");
    }
  }
  if (into.size() != size || in.pos != in.size)
    throw Error(Errc::damaged, "a record unpacks to the wrong size");
}

void transpose(const std::uint8_t* from, std::size_t rows, std::size_t columns, std::uint8_t* to) {
  // In tiles, because both strides can be a power of two, which a cache handles badly.
  constexpr std::size_t tile = 64;
  for (std::size_t first = 0; first < rows; first += tile) {
    const std::size_t last = std::min(rows, first + tile);
    for (std::size_t column = 0; column < columns; ++column) {
      for (std::size_t row = first; row < last; ++row) to[column * rows + row] = from[row * columns + column];
    }
  }
}

}  // namespace steplog::detail
