#include "steplog/analysis/json_value.hpp"

#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "steplog/base/error.hpp"
#include "steplog/base/text.hpp"
#include "steplog/state/encoder.hpp"

namespace steplog::detail {
namespace {

constexpr std::uint64_t largest_exact = std::uint64_t{1} << 53U;

void append_float(std::string& out, const Field& field) {
  const double value = field.real();
  const bool wide = field.tag() == Tag::f64;
  if (std::isnan(value)) {
    out += field.bits() == field.hashed_bits() ? "\"nan\""
                                               : cat("\"nan:0x", hex(field.bits(), wide ? 16 : 8), '"');
  } else if (std::isinf(value)) {
    out += value > 0 ? "\"inf\"" : "\"-inf\"";
  } else {
    // A reader rounds to a double first, and for a rare float that changes which way it rounds next.
    const std::string brief = wide ? shortest(value) : shortest(static_cast<float>(value));
    const bool survives =
        wide || static_cast<float>(std::strtod(brief.c_str(), nullptr)) == static_cast<float>(value);
    out += survives ? brief : shortest(value);
  }
}

void append_integer(std::string& out, const Field& field) {
  const bool negative = is_signed_integer(field.tag()) && field.signed_value() < 0;
  const std::uint64_t magnitude =
      negative ? 0 - static_cast<std::uint64_t>(field.signed_value()) : field.bits();
  const char* quote = magnitude > largest_exact ? "\"" : "";
  out += cat(quote, negative ? "-" : "", magnitude, quote);
}

void append_text(std::string& out, std::string_view text) {
  if (is_utf8(text)) return append_json_string(out, text);
  out += '[';
  for (const char byte : text) out += cat(static_cast<unsigned char>(byte), ',');
  out.back() = ']';
}

void append_children(std::string& out, const Field& parent) {
  const bool is_object = parent.tag() == Tag::structure;
  out += is_object ? '{' : '[';
  std::string_view comma;
  for (const Field& child : parent.children()) {
    out += std::exchange(comma, ",");
    if (is_object) {
      append_json_string(out, child.node().name);
      out += ':';
    }
    append_json(out, child);
  }
  out += is_object ? '}' : ']';
}

void walk(const Json& json, Encoder& encoder) {
  if (json.is_object()) {
    encoder.on_structure([&] {
      for (const auto& member : json.items()) {
        encoder.on_name(member.key().c_str());
        walk(member.value(), encoder);
      }
    });
  } else if (json.is_array()) {
    encoder.on_sequence(Tag::list, Length::varying, json.size(), [&] {
      for (const Json& element : json) encoder.on_element([&] { walk(element, encoder); });
    });
  } else if (json.is_string()) {
    encoder.on_text(json.get_ref<const std::string&>());
  } else if (json.is_boolean()) {
    encoder.on_number(json.get<bool>());
  } else if (json.is_number_unsigned()) {
    encoder.on_number(json.get<std::uint64_t>());
  } else if (json.is_number_integer()) {
    encoder.on_number(json.get<std::int64_t>());
  } else {
    json.is_null() ? encoder.on_null() : encoder.on_number(json.get<double>());
  }
}

// nlohmann's message, less its error number and its line, which is always 1 in a script.
std::string cause_of(const Json::exception& error) {
  std::string message = error.what();
  message.erase(0, message.find("] ") + 2);
  constexpr std::string_view prefix = "parse error at line 1, ";
  if (message.starts_with(prefix)) message.erase(0, prefix.size());
  constexpr std::size_t longest = 240;
  return printable(message.substr(0, longest));
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    const char32_t c = take_code_point(text).value_or(U'\ufffd');
    if (c == '"' || c == '\\') out += '\\';
    if (is_printable(c)) {
      append_code_point(out, c);
    } else {
      out += "\\u" + hex(c, 4);
    }
  }
  out += '"';
}

void append_json(std::string& out, const Field& field) {
  if (is_float(field.tag())) return append_float(out, field);
  switch (field.tag()) {
    case Tag::text: return append_text(out, field.text());
    case Tag::null: out += "null"; return;
    case Tag::same_as: out += cat(R"({"same_as":)", field.bits(), '}'); return;
    case Tag::choice:
      out += R"({"type":)";
      if (const auto index = parse_decimal(field.node().label); index && *index <= largest_exact) {
        out += cat(*index);
      } else {
        append_json_string(out, field.node().label);
      }
      out += R"(,"value":)";
      append_json(out, field.first());
      out += '}';
      return;
    case Tag::boolean:
      if (field.bits() > 1) return append_integer(out, field);  // It was never initialized.
      out += field.bits() == 1 ? "true" : "false";
      return;
    default: return is_scalar(field.tag()) ? append_integer(out, field) : append_children(out, field);
  }
}

Json to_json(const Field& field) {
  std::string text;
  append_json(text, field);
  return Json::parse(text);
}

Json to_json(std::uint64_t number) { return number > largest_exact ? Json(cat(number)) : Json(number); }

Json parse_json(std::string_view text) {
  const auto refuse = [](const std::string& cause) { throw Error(Errc::invalid_argument, cause); };
  std::vector<std::set<std::string>> keys;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > static_cast<int>(max_nesting))
      refuse(cat("it nests more than ", max_nesting, " levels deep"));
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event != Json::parse_event_t::key) return true;
    const auto& key = parsed.get_ref<const std::string&>();
    constexpr std::size_t max_keys = 16384;  // Adding a key takes time in proportion to those before it.
    if (keys.back().size() == max_keys) refuse(cat("an object has more than ", max_keys, " keys"));
    if (!keys.back().insert(key).second)
      refuse(cat("the key '", printable(key.substr(0, 80)), "' comes twice"));
    if (key.find('\0') != std::string::npos) refuse("a key holds a zero byte");
    return true;
  };
  // The parser would take it for the end of the text.
  if (text.find('\0') != std::string_view::npos) refuse("not JSON: it holds a zero byte; save it as UTF-8");
  try {
    return Json::parse(text, watch);
  } catch (const Json::exception& error) {
    throw Error(Errc::invalid_argument, cat("not JSON: ", cause_of(error)));
  }
}

Value from_json(const Json& json) {
  Value value;
  Encoder encoder;
  encoder.build(value, [&] { walk(json, encoder); });
  return value;
}

std::optional<std::uint64_t> whole_number(const Json& json) {
  if (json.is_number_unsigned()) return json.get<std::uint64_t>();
  if (const double real = json.is_number_float() ? json.get<double>() : -1;
      real >= 0 && real <= 0x1p53 && real == std::floor(real)) {
    return static_cast<std::uint64_t>(real);
  }
  return json.is_string() ? parse_decimal(json.get_ref<const std::string&>()) : std::nullopt;
}

}  // namespace steplog::detail
