#include "cli/json/writer.hpp"

#include <nlohmann/json.hpp>
#include <utility>

namespace steplog::cli {
namespace {

// JSON allows some characters unescaped that a terminal would obey or reorder. They can only be inside a
// string.
void append_safe_for_terminal(std::string& out, std::string_view json) {
  for (out += take_plain_ascii(json); !json.empty(); out += take_plain_ascii(json)) {
    const char32_t character = take_code_point(json).value();
    if (is_printable(character)) {
      append_code_point(out, character);
    } else {
      out += "\\u" + hex(character, 4);
    }
  }
}

}  // namespace

void JsonWriter::end_line() {
  write_(out_ += '\n');
  out_.clear();
  needs_comma_ = false;
}

void JsonWriter::separate() {
  constexpr std::size_t most_held_bytes = 65536;
  if (out_.size() > most_held_bytes) {
    write_(out_);
    out_.clear();
  }
  if (std::exchange(needs_comma_, false)) out_ += ',';
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  out_ += ':';
  needs_comma_ = false;
  return *this;
}

void JsonWriter::value(const Json& json) {
  separate();
  append_safe_for_terminal(out_, json.dump(-1, ' ', false, Json::error_handler_t::replace));
  needs_comma_ = true;
}

void JsonWriter::field(const Field& field) {
  if (has_small_json(field) || is_scalar(field.tag()) ||
      (field.tag() == Tag::text && is_utf8(field.text()))) {
    value(to_json(field));
  } else if (field.tag() == Tag::text) {
    list([&] {
      for (const std::uint8_t byte : bytes_of(field.text())) value(byte);
    });
  } else if (field.tag() == Tag::choice) {
    object([&] {
      key("type").value(choice_type_json(field));
      key("value").field(field.first());
    });
  } else if (field.tag() == Tag::structure) {
    object([&] {
      for (const Field& member : field.children()) key(member.node().name).field(member);
    });
  } else {
    list([&] {
      for (const Field& element : field.children()) this->field(element);
    });
  }
}

}  // namespace steplog::cli
