#include "cli/console/layout_options.hpp"

#include <algorithm>

namespace steplog::cli {
namespace {

// A report's `units[17].hp` is as good as `units[].hp`.
FieldPath declared_path(std::string_view option, const std::string& text) {
  FieldPath path = FieldPath(text).general();
  if (path.is_root() || path.text().size() > max_path_bytes || path == path.parent().all_elements())
    reject(fmt::format("{} needs the path of a member, such as 'units[].hp' or 'input.fire', not '{}'",
                       option, printable(text)));
  return path;
}

// A field can move from struct to struct, but it cannot leave its list, or the input.
std::pair<std::ptrdiff_t, std::string> scope_of(const FieldPath& path) {
  const std::vector<std::string> parts = path.parts();
  const bool is_outside_state = parts.size() > 1 && (parts[0] == "input" || parts[0] == "capture");
  return {std::count(parts.begin(), parts.end(), "[]"), is_outside_state ? parts[0] : ""};
}

void refuse_second_fate(const Declarations& declared, const FieldPath& path) {
  if (declared.renamed.contains(path.text()) || declared.removes(path))
    reject(fmt::format("'{}' is declared twice", printable(path.text())));
}

void add_rename(const std::string& text, Declarations& into) {
  const std::size_t split = text.find('=');
  if (split == std::string::npos) reject(fmt::format("--rename needs OLD=NEW, not '{}'", printable(text)));
  const FieldPath from = declared_path("--rename", text.substr(0, split));
  const FieldPath to = declared_path("--rename", text.substr(split + 1));
  if (scope_of(from) != scope_of(to)) {
    reject(fmt::format("--rename needs two whole paths within the same list, such as '{}={}'",
                       printable(from.text()), printable(from.parent().member(to.parts().back()).text())));
  }
  refuse_second_fate(into, from);
  if (std::any_of(into.renamed.begin(), into.renamed.end(),
                  [&](const auto& other) { return other.second == to.text(); }))
    reject(fmt::format("two fields are renamed to '{}'", printable(to.text())));
  into.renamed[from.text()] = to.text();
}

}  // namespace

void add_declaration_options(Command& command, Declarations& into) {
  command.texts("--rename", "OLD=NEW",
                "A field of the state or the input has a new path, as in 'units[].hp=units[].health'",
                [&into](const std::string& text) { add_rename(text, into); });
  command.texts("--removed", "PATH", "A field of the state or the input is gone, as in 'input.fire'",
                [&into](const std::string& text) {
                  const FieldPath path = declared_path("--removed", text);
                  refuse_second_fate(into, path);
                  into.removed.push_back(path.text());
                });
}

void add_layout_options(Command& command, LayoutOptions& into) {
  command.flag("--common-fields",
               "If the state's layout has changed, judge by the fields that both sides have",
               into.common_fields);
  add_declaration_options(command, into.declared);
}

}  // namespace steplog::cli
