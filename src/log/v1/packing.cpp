#include "log/v1/packing.hpp"

#include <zstd.h>

#include <algorithm>
#include <array>
#include <new>

#include "base/text.hpp"
#include "steplog/detail/base/limits.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {
namespace {

constexpr int level = 1;
// Wide enough for one saved state to refer to the one before, and a bound on what reading may allocate.
constexpr int window_log = 22;

// Eight rows of eight bytes are eight words, in which ever larger corners change places.
void transpose_square(const std::uint8_t* from, std::size_t from_stride, std::uint8_t* to,
                      std::size_t to_stride) {
  std::array<std::uint64_t, 8> words;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < 8; ++i) words[i] = load_bytes<std::uint64_t>(from + i * from_stride);
  constexpr std::array<std::uint64_t, 3> masks{0x00ff00ff00ff00ffU, 0x0000ffff0000ffffU, 0x00000000ffffffffU};
#pragma GCC unroll 24
  for (std::size_t turn = 0; turn < 24; ++turn) {
    const std::size_t i = turn % 8;
    const std::size_t span = std::size_t{1} << (turn / 8);
    if ((i & span) != 0) continue;
    const std::uint64_t changed = ((words[i] >> (8 * span)) ^ words[i + span]) & masks[turn / 8];
    words[i] ^= changed << (8 * span);
    words[i + span] ^= changed;
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < 8; ++i) store_bytes(to + i * to_stride, words[i]);
}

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

  const auto room =
      static_cast<std::size_t>(std::min<std::uint64_t>(ZSTD_CStreamOutSize(), total + kibibyte));
  const auto push = [&](ByteSpan bytes, ZSTD_EndDirective then) {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    for (std::size_t unflushed = 1; in.pos < in.size || (then != ZSTD_e_continue && unflushed != 0);) {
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

Unpacker::Unpacker() : context_(nullptr, ZSTD_freeDCtx) {}

// The context is made at first need, since that takes longer than to open a log, and a live log needs none.
void Unpacker::reset() {
  if (!context_) {
    context_.reset(ZSTD_createDCtx());
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, window_log);
  }
  ZSTD_DCtx_reset(context_.get(), ZSTD_reset_session_only);
}

void Unpacker::unpack(ByteSpan packed, std::uint64_t max_bytes, Buffer& into,
                      const std::function<void(ByteSpan)>& check_limits) {
  ByteReader head(packed);
  const auto size = head.get<std::uint64_t>();
  if (size > max_bytes) {
    throw Error(Errc::limit, cat("a record unpacks to ", size, " bytes, and the limit is ", max_bytes));
  }
  reset();
  ZSTD_inBuffer in{head.rest().data(), head.rest().size(), 0};
  into.clear();
  std::uint64_t next_check = mebibyte;
  for (std::size_t unfinished = 1; unfinished != 0;) {
    if (check_limits && into.size() >= next_check) {
      next_check = std::uint64_t{2} * into.size();
      try {
        check_limits(into);
      } catch (const Error& error) {
        if (error.code() == Errc::limit) throw;
      }
    }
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
  const auto move_bytes = [=](std::size_t first_row, std::size_t end_row, std::size_t first_column) {
    for (std::size_t column = first_column; column < columns; ++column) {
      for (std::size_t row = first_row; row < end_row; ++row)
        to[column * rows + row] = from[row * columns + column];
    }
  };
  const std::size_t whole_rows = rows / 8 * 8;
  const std::size_t whole_columns = columns / 8 * 8;
  for (std::size_t row = 0; row < whole_rows; row += 8) {
    for (std::size_t column = 0; column < whole_columns; column += 8)
      transpose_square(from + row * columns + column, columns, to + column * rows + row, rows);
    move_bytes(row, row + 8, whole_columns);
  }
  move_bytes(whole_rows, rows, 0);
}

}  // namespace steplog::detail
