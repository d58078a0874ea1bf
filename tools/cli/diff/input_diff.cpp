#include "cli/diff/input_diff.hpp"

#include "compare/values.hpp"
#include "layout/convert.hpp"
#include "layout/declarations.hpp"

namespace steplog::cli {
namespace {

std::vector<const Note*> captures_of(const Checkpoint& moment) {
  std::vector<const Note*> captures;
  for (const Note& note : moment.notes) {
    if (note.kind == NoteKind::capture) captures.push_back(&note);
  }
  return captures;
}

bool are_one_number(const Field& a, const Field& b) {
  std::array<std::uint8_t, sizeof(std::uint64_t)> converted{};
  return is_scalar(a.tag()) && is_scalar(b.tag()) &&
         convert_number(b.data(), b.tag(), converted.data(), a.tag()) &&
         same_bytes(a.bytes(), std::span(converted).first(a.bytes().size()));
}

}  // namespace

void InputDiff::compare(const Value& a, const Value& b, const FieldPath& root,
                        std::vector<Difference>& into) {
  if (a == b) return;
  Tree expected(a);
  if (!declared_fields(expected.root().node(), root, layout_.declared).empty())
    expected = Tree(apply_declarations(expected.root(), root, layout_.declared));
  Comparison found = detail::compare(expected.root(), Tree(b).root(), Nans::keep);
  for (auto* list : {&found.hashed, &found.unhashed, &found.layout}) {
    for (Difference& difference : *list) {
      difference.path = root.followed_by(difference.path);
      if (!layout_.common_fields || !passes_over(difference)) into.push_back(std::move(difference));
    }
  }
}

bool InputDiff::passes_over(const Difference& difference) {
  if (difference.change < Change::type) return false;
  LayoutChange change{LayoutChange::Kind::added, difference.path, "", "", true};
  if (difference.change != Change::field_removed)
    change.now = type_name(Tree(difference.actual).root().tag());
  if (difference.change != Change::field_added) {
    const Tree expected(difference.expected);
    const bool is_gone = difference.change == Change::field_removed;
    if (is_gone ? !expected.root().is_zero()
                : !are_one_number(expected.root(), Tree(difference.actual).root()))
      return false;
    change.kind = is_gone ? LayoutChange::Kind::removed : LayoutChange::Kind::type;
    change.was = type_name(expected.root().tag());
  }
  changes_.emplace(difference.path, std::move(change));
  return true;
}

void InputDiff::compare_captures(const Checkpoint& a, const Checkpoint& b, bool both_whole,
                                 std::vector<Difference>& into) {
  const std::vector<const Note*> x = captures_of(a);
  const std::vector<const Note*> y = captures_of(b);
  for (std::size_t i = 0; i < (both_whole ? std::max(x.size(), y.size()) : std::min(x.size(), y.size()));
       ++i) {
    if (i < x.size() && i < y.size() && x[i]->name == y[i]->name) {
      compare(x[i]->value, y[i]->value, FieldPath("capture").member(x[i]->name), into);
    } else {
      return into.push_back({Change::capture, FieldPath((i < x.size() ? x[i] : y[i])->name), {}, {}});
    }
  }
}

void InputDiff::add_changes(Finding& finding) const {
  for (const auto& [path, change] : changes_) finding.layout_changes.push_back(change);
}

}  // namespace steplog::cli
