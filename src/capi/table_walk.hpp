#pragma once

#include "capi/tables.hpp"
#include "steplog/detail/archive/typed_functions.hpp"

// Hashes, saves and loads what a table describes, as the like C++ type is.
namespace steplog::detail {

/// Structs that lie `stride` bytes apart.
struct TableRows {
  const Table* table;
  std::uint8_t* first;
  std::size_t count;
  std::size_t stride;
};

/// These give one member as a value, without its name.
void save_member(Hasher& ar, const TableMember& member, std::uint8_t* base);
void save_member(FieldHasher& ar, const TableMember& member, std::uint8_t* base);
void save_member(Encoder& ar, const TableMember& member, std::uint8_t* base);
inline void save_member(Locator& /*ar*/, const TableMember& /*member*/, std::uint8_t* /*base*/) {}

/// These give one struct as a value.
void save_struct(Hasher& ar, const Table& table, std::uint8_t* base);
void save_struct(FieldHasher& ar, const Table& table, std::uint8_t* base);
void save_struct(Encoder& ar, const Table& table, std::uint8_t* base);
/// Gives the members of a struct to the structure that is open.
void save_members(Encoder& ar, const Table& table, std::uint8_t* base);

/// These give the rows as a list. The hash has its size already.
void save_rows(Hasher& ar, const TableRows& rows);
void save_rows(FieldHasher& ar, const TableRows& rows);
void save_rows(Encoder& ar, const TableRows& rows);

void load_member(FieldSource& source, const Field& from, const TableMember& member, std::uint8_t* base);
void load_struct(FieldSource& source, const Field& from, const Table& table, std::uint8_t* base);
/// Sets every number to 0, and empties every list and text.
void zero_struct(const Table& table, std::uint8_t* base, std::size_t depth = 0);

}  // namespace steplog::detail
