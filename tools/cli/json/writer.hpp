#pragma once

#include <string>

#include "cli/json/value.hpp"

namespace steplog::cli {

/// Writes lines of JSON piece by piece, for values that may be too large to hold in memory. A small log can
/// repeat a long name for every element of a long list. It writes only the brackets and commas between the
/// pieces, and leaves the pieces to nlohmann-json. Its output is meant to be read and edited, so letters
/// beyond ASCII stay as they are. It is still safe to show in a terminal.
class JsonWriter {
 public:
  /// `write` is given the text at the end of each line, and also whenever much has gathered.
  explicit JsonWriter(std::function<void(std::string_view)> write) : write_(std::move(write)) {}

  /// `write_members` calls `key`, and then writes a value, for each member.
  template <class Write>
  void object(const Write& write_members) {
    enclose('{', '}', write_members);
  }
  template <class Write>
  void list(const Write& write_elements) {
    enclose('[', ']', write_elements);
  }
  JsonWriter& key(std::string_view name);
  void value(const Json& json);
  /// Writes what `to_json` would give for the field.
  void field(const Field& field);
  void end_line();

 private:
  template <class Write>
  void enclose(char open, char close, const Write& write) {
    separate();
    out_ += open;
    write();
    out_ += close;
    needs_comma_ = true;
  }
  void separate();

  std::function<void(std::string_view)> write_;
  std::string out_;
  bool needs_comma_ = false;
};

}  // namespace steplog::cli
