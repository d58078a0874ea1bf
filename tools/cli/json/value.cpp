#include "cli/json/value.hpp"

#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "steplog/detail/archive/encoder.hpp"
#include "value/describe.hpp"

namespace steplog::cli {
namespace {

constexpr std::uint64_t largest_exact = std::uint64_t{1} << 53U;

Json float_json(const Field& field) {
  const double value = field.real();
  const bool wide = field.tag() == Tag::f64;
  if (std::isnan(value))
    return field.bits() == field.hashed_bits() ? "nan" : "nan:0x" + hex(field.bits(), wide ? 16 : 8);
  if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
  if (wide) return value;
  // 0.1F should read as 0.1. But a reader rounds to a double first, and a rare float does not survive that.
  const double brief = std::strtod(shortest(static_cast<float>(value)).c_str(), nullptr);
  return static_cast<float>(brief) == static_cast<float>(value) ? brief : value;
}

Json integer_json(const Field& field) {
  if (!is_signed_integer(field.tag()) || field.signed_value() >= 0) return to_json(field.bits());
  const std::int64_t value = field.signed_value();
  return value < -static_cast<std::int64_t>(largest_exact) ? Json(std::to_string(value)) : Json(value);
}

Json text_json(std::string_view text) {
  if (is_utf8(text)) return text;
  const ByteSpan bytes = bytes_of(text);
  return Json::array_t(bytes.begin(), bytes.end());
}

Json children_json(const Field& parent) {
  if (parent.tag() != Tag::structure) {
    Json list = Json::array();
    for (const Field& element : parent.children()) list.push_back(to_json(element));
    return list;
  }
  // The names are unique already, so they skip the search that would make a wide struct take quadratic time.
  Json::object_t members;
  members.reserve(parent.size());
  for (const Field& member : parent.children()) members.emplace_back(member.node().name, to_json(member));
  return members;
}

void encode_json(const Json& json, Encoder& encoder) {
  if (json.is_object()) {
    encoder.on_structure([&] {
      for (const auto& member : json.items()) {
        encoder.on_name(member.key().c_str());
        encode_json(member.value(), encoder);
      }
    });
  } else if (json.is_array()) {
    encoder.begin_list(Tag::list);
    for (const Json& element : json) encoder.on_element([&] { encode_json(element, encoder); });
    encoder.end_list();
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

Json to_json(const Field& field) {
  if (is_float(field.tag())) return float_json(field);
  if (field.node().mark == Mark::reference)
    return field.bits() == null_identity ? Json() : Json(describe(field));
  switch (field.tag()) {
    case Tag::text: return text_json(field.text());
    case Tag::null: return nullptr;
    case Tag::same_as: return {{"same_as", field.bits()}};
    case Tag::choice: return {{"type", choice_type_json(field)}, {"value", to_json(field.first())}};
    // A bool with any other bits was never initialized, and is given as a number.
    case Tag::boolean: return field.bits() <= 1 ? Json(field.bits() == 1) : integer_json(field);
    default: return is_scalar(field.tag()) ? integer_json(field) : children_json(field);
  }
}

// Each byte of data may come with all the names in the shape.
bool has_small_json(const Field& field) {
  const std::uint64_t bytes = field.bytes().size();
  return bytes <= 64 * kibibyte && bytes * field.node().tokens.size() <= 4 * mebibyte;
}

Json json_or_summary(const Field& field) {
  return has_small_json(field) ? to_json(field) : Json(describe(field));
}

Json choice_type_json(const Field& choice) {
  const std::optional<std::uint64_t> index = parse_decimal(choice.node().label);
  return index && *index <= largest_exact ? Json(*index) : Json(choice.node().label);
}

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', true, Json::error_handler_t::replace);
}

Json to_json(std::uint64_t number) {
  return number > largest_exact ? Json(std::to_string(number)) : Json(number);
}

Json parse_json(std::string_view text) {
  std::vector<std::set<std::string>> keys;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > static_cast<int>(max_nesting))
      reject(fmt::format("it nests more than {} levels deep", max_nesting));
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event != Json::parse_event_t::key) return true;
    const auto& key = parsed.get_ref<const std::string&>();
    constexpr std::size_t max_keys = 16384;  // Adding a key takes time in proportion to those before it.
    if (keys.back().size() == max_keys) reject(fmt::format("an object has more than {} keys", max_keys));
    if (!keys.back().insert(key).second)
      reject(fmt::format("the key '{}' comes twice", printable(key.substr(0, 80))));
    if (key.find('\0') != std::string::npos) reject("a key holds a zero byte");
    return true;
  };
  // The parser would take it for the end of the text.
  if (text.find('\0') != std::string_view::npos) reject("not JSON: it holds a zero byte; save it as UTF-8");
  try {
    return Json::parse(text, watch);
  } catch (const Json::exception& error) {
    reject(fmt::format("not JSON: {}", cause_of(error)));
  }
}

Value from_json(const Json& json) {
  Value value;
  Encoder encoder;
  encoder.build(value, [&] { encode_json(json, encoder); });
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

}  // namespace steplog::cli
