#include "cli/report/difference_json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "value/describe.hpp"

namespace steplog::cli {
namespace {

std::string_view name_of(Change change) {
  switch (change) {
    case Change::fingerprint: return "fingerprint";
    case Change::size: return "size";
    case Change::inserted: return "inserted";
    case Change::removed: return "removed";
    case Change::capture: return "capture";
    case Change::type: return "type";
    case Change::field_added: return "field-added";
    case Change::field_removed: return "field-removed";
    default: return "value";
  }
}

std::string type_change(const Field& expected, const Field& actual, Json& json) {
  json["expected_type"] = type_name(expected.tag());
  json["actual_type"] = type_name(actual.tag());
  const bool width = is_scalar(expected.tag()) && is_scalar(actual.tag()) &&
                     width_of(expected.tag()) != width_of(actual.tag());
  return fmt::format("{}expected {}, actual {}",
                     width ? "its width differs: " : "its type differs: ", type_name(expected.tag()),
                     type_name(actual.tag()));
}

std::string value_change(const Field& expected, const Field& actual, Json& json) {
  std::string summary = fmt::format("expected {}, actual {}", describe(expected), describe(actual));
  if (!is_float(expected.tag()) || expected.tag() != actual.tag()) return summary;
  const auto bits = [](const Field& field) {
    return "0x" + hex(field.bits(), 2 * static_cast<int>(width_of(field.tag())));
  };
  json["expected_bits"] = bits(expected);
  json["actual_bits"] = bits(actual);
  summary += fmt::format("  (bits {} and {}", bits(expected), bits(actual));
  if (const std::optional<std::uint64_t> ulps = ulp_distance(expected, actual)) {
    json["ulps"] = to_json(*ulps);
    summary += *ulps == 0 ? ", the sign of zero" : fmt::format(", {} ULP apart", *ulps);
  }
  return summary + ')';
}

}  // namespace

std::optional<std::uint64_t> ulp_distance(const Field& a, const Field& b) {
  if (std::isnan(a.real()) || std::isnan(b.real())) return std::nullopt;
  const std::uint64_t sign = std::uint64_t{1} << (8 * width_of(a.tag()) - 1);
  const std::uint64_t x = a.bits() & ~sign;
  const std::uint64_t y = b.bits() & ~sign;
  return ((a.bits() ^ b.bits()) & sign) != 0 ? x + y : std::max(x, y) - std::min(x, y);
}

Json difference_json(const Difference& difference) {
  Json json{{"path", difference.path.shown()}, {"change", name_of(difference.change)}};
  const auto side = [&json](const char* key, const Value& value) -> std::optional<Tree> {
    if (value.empty()) return std::nullopt;
    Tree tree(value);
    json[key] = json_or_summary(tree.root());
    return tree;
  };
  const std::optional<Tree> expected = side("expected", difference.expected);
  const std::optional<Tree> actual = side("actual", difference.actual);

  std::string summary = difference.change == Change::capture ? "this capture is missing or out of order" : "";
  if (expected && actual) {
    summary = (difference.change == Change::type ? type_change : value_change)(expected->root(),
                                                                               actual->root(), json);
  } else if (const std::optional<std::string> entity = difference.path.entity();
             entity && (expected || actual)) {
    const Field held = (expected ? expected : actual)->root();
    summary = fmt::format("{} was {}{}", *entity, expected ? "removed" : "added",
                          held.tag() == Tag::structure && held.size() == 0 ? "" : ": " + describe(held));
  } else if (expected) {
    summary = (difference.change == Change::removed ? "removed: " : "this field is gone; it was ") +
              describe(expected->root());
  } else if (actual) {
    summary = (difference.change == Change::inserted ? "inserted: " : "this field is new; it is ") +
              describe(actual->root());
  }
  json["summary"] = summary;
  return json;
}

}  // namespace steplog::cli
