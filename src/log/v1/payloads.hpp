#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "log/entry.hpp"
#include "log/header.hpp"
#include "log/note_budget.hpp"

// The parts that the records of format 1 are made of. docs/format.md has the byte tables.
namespace steplog::detail {

/// Throws `Errc::limit` if the header is larger than `max_header_bytes`.
Buffer encode_header(const Header& header, Layout layout);
Layout decode_header(ByteSpan payload, Header& into);

void put_note(Buffer& out, const Note& note);
/// These two throw `Errc::limit` as soon as a length exceeds the budget, even if the bytes are not there yet.
Note get_note(ByteReader& in, NoteBudget& budget);
void skip_note(ByteReader& in, NoteBudget& budget);

/// Appends `paths` after a count, and reads them back onto the end of a table.
void put_paths(Buffer& out, std::span<const std::string> paths);
void get_paths(ByteReader& in, std::vector<std::string>& table);

/// Fingerprints are stored as a bit for each that changed, in `control`, and the changed ones, in `values`.
/// Those may be one buffer. `previous` is brought up to date.
void put_fingerprints(std::span<const std::uint16_t> fingerprints, std::vector<std::uint16_t>& previous,
                      Buffer& control, Buffer& values);
void get_fingerprints(ByteReader& control, ByteReader& values, std::size_t table_size,
                      std::vector<std::uint16_t>& previous);

/// The payload of a start record, or of a live log's done record.
void put_checkpoint(Buffer& out, std::uint64_t index, std::optional<std::uint64_t> hash,
                    std::span<const std::uint16_t> fingerprints, std::vector<std::uint16_t>& previous);
/// Reads what follows the index.
void get_checkpoint(ByteReader& in, std::size_t table_size, std::vector<std::uint16_t>& previous,
                    Checkpoint& into);

}  // namespace steplog::detail
