#include "session/input/logged_value_loader.hpp"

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
  for (const auto& [from, to] :
       fields_taken_by_position(Shape(value.shape).root(), Shape(own.shape).root(), path_)) {
    verifier_.note_input_change({LayoutChange::Kind::renamed, FieldPath(from), "", to, true});
    verifier_.warn(cat(to, " is given the log's values of ", from, ", whose place it has; pass --rename '",
                       from, '=', to, "' if that is right, or --removed '", from,
                       "' if it is another field"));
  }
}

}  // namespace steplog::detail
