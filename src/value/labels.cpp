#include "steplog/detail/value/labels.hpp"

#include "base/text.hpp"
#include "steplog/detail/base/limits.hpp"

namespace steplog::detail {
namespace {

constexpr auto first_labelled_mark = static_cast<std::uint32_t>(Mark::reference);
constexpr auto first_enum_mark = static_cast<std::uint32_t>(Mark::first_enum);

}  // namespace

void put_label(Buffer& shape, Mark mark, std::uint64_t bits, std::string_view text) {
  const std::string name = cat(static_cast<std::uint32_t>(mark) - first_labelled_mark, ' ', bits, ' ', text)
                               .substr(0, max_field_name_bytes);
  shape.put(Tag::name);
  shape.put(static_cast<std::uint16_t>(name.size()));
  shape.append(bytes_of(name));
}

void read_label(std::string_view name, Labels& into) {
  const std::size_t first = name.find(' ');
  const std::size_t second = name.find(' ', first + 1);
  if (second == std::string_view::npos) return;
  const std::optional<std::uint64_t> table = parse_decimal(name.substr(0, first));
  const std::optional<std::uint64_t> bits = parse_decimal(name.substr(first + 1, second - first - 1));
  if (table && bits)
    into[{Mark{first_labelled_mark + static_cast<std::uint32_t>(*table)}, *bits}] = name.substr(second + 1);
}

void put_mark(Buffer& shape, Mark mark) {
  shape.put(Tag::minimal_version);
  shape.put(mark);
}

EnumLabels make_enum_labels(const std::map<std::uint64_t, std::string_view>& names) {
  EnumLabels labels;
  if (names.empty()) return labels;
  Buffer unmarked;
  for (const auto& [bits, name] : names) put_label(unmarked, Mark::reference, bits, name);
  labels.mark = Mark{first_enum_mark + static_cast<std::uint32_t>(unmarked.digest() % ~first_enum_mark)};
  for (const auto& [bits, name] : names) put_label(labels.tokens, labels.mark, bits, name);
  return labels;
}

}  // namespace steplog::detail
