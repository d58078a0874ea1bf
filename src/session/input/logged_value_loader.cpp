#include "session/input/logged_value_loader.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "layout/declarations.hpp"

namespace steplog::detail {

void LoggedValueLoader::load(const Value& logged, const InputRef& into, bool from_script) {
  const Value& value = declared_.empty() ? logged : as_declared(logged);
  try {
    loader_.load(value, into, from_script);
  } catch (const Error& error) {
    if (error.code() != Errc::layout_changed) throw;
    throw Error(error.code(), cat(error.what(), "; if that field was renamed or removed, pass --rename '",
                                  path_.text(), ".OLD=", path_.text(), ".NEW' or --removed '", path_.text(),
                                  ".OLD' to verify or rerecord"));
  }
  if (loader_.goes_by_position() && value.shape != reported_shape_) report_positions(value, into);
}

const Value& LoggedValueLoader::as_declared(const Value& logged) {
  if (logged == logged_) return rewritten_;
  const Tree tree(logged);
  const std::vector<FieldPath> fields = declared_fields(tree.root().node(), path_, declared_);
  for (const FieldPath& field : fields) {
    const auto renamed = declared_.renamed.find(field.text());
    const bool is_renamed = renamed != declared_.renamed.end();
    verifier_.note_input_change({is_renamed ? LayoutChange::Kind::renamed : LayoutChange::Kind::removed,
                                 field, "", is_renamed ? renamed->second : "", true});
  }
  rewritten_ = fields.empty() ? logged : apply_declarations(tree.root(), path_, declared_);
  logged_ = logged;
  return rewritten_;
}

// A field that was renamed has always been loaded by its position, and so has one that replaced another.
void LoggedValueLoader::report_positions(const Value& value, const InputRef& loaded) {
  reported_shape_ = value.shape;
  Value own;
  Encoder encoder;
  loaded.functions->encode(loaded.object, encoder, own, Encoder::Fields::all);
  const std::map<std::string, std::string> moves =
      fields_taken_by_position(Shape(value.shape).root(), Shape(own.shape).root(), path_);
  for (const auto& [from, to] : declared_.renamed) {
    if (moves.contains(to)) {
      throw Error(Errc::layout_changed, wrong_rename_message(from, to));
    }
  }
  for (const auto& [from, to] : moves) {
    verifier_.note_input_change({LayoutChange::Kind::renamed, FieldPath(from), "", to, true});
    // If the game still has the name, then this is most likely only a result of another field's going.
    const auto keeps_name = [&name = from](const auto& other) { return other.second == name; };
    const std::string advice =
        std::any_of(moves.begin(), moves.end(), keeps_name)
            ? ""
            : cat("; pass --rename '", from, '=', to, "' if that is right, or --removed '", from,
                  "' if that field is gone");
    verifier_.warn(cat(to, " is given the log's values of ", from, ", whose place it has", advice));
  }
}

}  // namespace steplog::detail
