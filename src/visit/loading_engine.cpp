#include "base/text.hpp"
#include "visit/engine_base.hpp"

namespace steplog::detail {
namespace {

// Answers the calls of a visit from a saved value. A member that was not saved is passed over, if the fit
// allows that, and so keeps its value.
class LoadingEngine final : public GuardedEngine {
 public:
  explicit LoadingEngine(Loader& loader, const std::optional<Field>& only_value = std::nullopt)
      : loader_(loader),
        source_(loader.source()),
        next_(only_value),
        last_(only_value.value_or(source_.open_structure())) {
    is_loading = true;
    frames_.push_back({only_value ? Open::root_value : Open::root_object});
  }

  void run(void* object, void (*visit)(void* object, Visitor& visitor)) {
    GuardedEngine::run(object, visit);
    if (frames_.size() != 1 || next_) throw_unbalanced();
  }

  void number(const char* name, Tag tag, void* number) override {
    with_field(name, Wanted::number, [&](const Field& field) { load_number(source_, field, tag, number); });
  }
  void enumeration(const char* name, Tag tag, void* value, const Names& /*names*/) override {
    number(name, tag, value);
  }

  std::string_view text(const char* name, std::string_view text, std::size_t max_size) override {
    guarded([&] { text_ = text; });  // The game may free its own text before it copies the result.
    with_field(name, Wanted::numbers, [&](const Field& field) {
      std::string saved = source_.text(field);
      if (saved.size() > max_size)
        source_.fail(field, cat("there is room for ", counted(max_size, "letter")));
      text_ = std::move(saved);
    });
    return text_;
  }

  void reference(const char* name, void* pointer, TargetKey /*type*/) override {
    with_field(name, Wanted::number, [&](const Field& field) { loader_.load_reference(field, pointer); });
  }

  void value(const char* name, const ErasedValue& value) override {
    with_field(name, Wanted::anything,
               [&](const Field& field) { value.functions->load(loader_, field, value.object); });
  }

  bool whole_list(const ErasedValue& list, std::size_t count) override {
    Frame& frame = frames_.back();
    if (frame.open != Open::list || frame.elements->left() != frame.list.size() || count != frame.list.size())
      return false;
    frame.open = Open::whole_list;
    guarded([&] { list.functions->load(loader_, frame.list, list.object); });
    return true;
  }

  bool begin_object(const char* name) override {
    return begin(name, Wanted::structure, [&](const Field& field) { enter(field); });
  }
  void target(const void* /*object*/, TargetKey /*type*/) override {}

  std::size_t begin_list(const char* name, ListKind kind, std::size_t count) override {
    const bool is_there = begin(name, Wanted::list, [&](const Field& field) {
      const Open open = kind == ListKind::keyed ? Open::keyed
                        : kind == ListKind::map ? Open::map
                                                : Open::list;
      if (open == Open::keyed) static_cast<void>(source_.keyed_order(field));
      if (open == Open::map && field.tag() != Tag::map) source_.fail(field, "expected a map");
      const Children elements =
          kind == ListKind::fixed_list ? source_.elements(field, count) : source_.elements(field);
      // The size of the game's elements is not known.
      source_.charge(field, elements.left(), 2 * sizeof(void*));
      frames_.push_back({open, field, elements});
    });
    return is_there ? frames_.back().list.size() : SkippingEngine::unchanged(count);
  }

  std::size_t begin_choice(const char* name, std::size_t index, std::size_t count, const Names& names,
                           bool opens_object) override {
    std::size_t saved = index;
    const auto load = [&](const Field& field) {
      const std::optional<FieldSource::Choice> choice = source_.choice(field);
      for (saved = 0; choice && saved < count; ++saved) {
        const char* label = names.list.empty() ? nullptr : names.list[saved];
        if (choice->label == (label != nullptr && *label != 0 ? label : cat(saved))) break;
      }
      if (!choice || saved == count) source_.fail(field, "the game has no such case");
      opens_object ? enter(choice->held) : void(next_ = choice->held);
    };
    if (opens_object ? begin(name, Wanted::anything, load) : with_field(name, Wanted::anything, load))
      return saved;
    if (!opens_object && is_running()) skipper().skip_value(*this);
    return index;
  }

  bool optional(const char* name, bool is_present) override {
    const bool is_there = with_field(name, Wanted::anything, [&](const Field& field) {
      is_present = field.tag() != Tag::null;
      if (is_present) next_ = field;
    });
    if (!is_there && is_present && is_running()) skipper().skip_value(*this);
    return is_present;
  }

  bool begin_unhashed() override {
    loader_.begin_unhashed();
    return guarded([&] { frames_.push_back({Open::unhashed}); });
  }

  void end() override {
    guarded([&] {
      const Frame& frame = frames_.back();
      if (frames_.size() == 1 || next_) throw_unbalanced();
      if (frame.open == Open::object) {
        source_.leave();
      } else if (frame.open == Open::unhashed) {
        loader_.end_unhashed();
      } else if (frame.open != Open::whole_list && frame.elements->left() != 0) {
        source_.fail(frame.list, "more elements were saved than the game has visited");
      }
      frames_.pop_back();
    });
  }

  std::uint32_t entity_order(std::uint32_t /*order*/, std::uint64_t /*rank*/) override {
    return static_cast<std::uint32_t>((**frames_.back().elements).first().second().bits());
  }
  void skip(const char* name) override {
    with_field(name, Wanted::anything, [](const Field& /*field*/) {});
  }
  void restart() override { frames_.back().elements = frames_.back().list.children(); }

  void fail(std::string_view problem) override {
    guarded([&] { source_.fail(last_, problem); });
  }

 private:
  enum class Open { root_object, object, unhashed, root_value, list, whole_list, map, keyed };

  struct Frame {
    Open open;
    Field list{};
    std::optional<Children> elements{};
    bool has_key = false;
  };

  std::optional<Field> take(const char* name, Wanted wanted) {
    if (next_) return std::exchange(next_, std::nullopt);
    Frame& frame = frames_.back();
    if (frame.open <= Open::unhashed) return source_.take(name, wanted);
    if (frame.open == Open::root_value) throw_unbalanced();
    if (frame.open == Open::whole_list || frame.elements->left() == 0)
      source_.fail(frame.list, "fewer elements were saved than the game visits");
    const Field element = **frame.elements;
    if (frame.open != Open::list && !std::exchange(frame.has_key, !frame.has_key))
      return frame.open == Open::keyed ? element.first().first() : element.first();
    ++*frame.elements;
    return frame.open == Open::list ? element : element.second();
  }

  // Returns whether the field was there and `load` came to its end.
  template <class Load>
  bool with_field(const char* name, Wanted wanted, const Load& load) {
    std::optional<Field> field;
    return guarded([&] {
             if ((field = take(name, wanted))) load(last_ = *field);
           }) &&
           field;
  }

  // Does the same for a value that has an `end`, and passes over all up to there if it was not saved.
  template <class Load>
  bool begin(const char* name, Wanted wanted, const Load& load) {
    if (with_field(name, wanted, load)) return true;
    if (is_running()) skipper().skip_until_end(*this);
    return false;
  }

  void enter(const Field& structure) {
    source_.enter(structure);
    frames_.push_back({Open::object});
  }

  Loader& loader_;
  FieldSource& source_;
  std::vector<Frame> frames_;
  // The value that comes next, whatever its name, as inside an optional.
  std::optional<Field> next_;
  Field last_;
  std::string text_;
};

}  // namespace

template <>
void run_visit(Loader& ar, void* object, void (*visit)(void* object, Visitor& visitor)) {
  LoadingEngine(ar).run(object, visit);
}

void run_visit_of_value(Loader& loader, const Field& field, void* object,
                        void (*visit)(void* object, Visitor& visitor)) {
  LoadingEngine(loader, field).run(object, visit);
}

void load_number(const FieldSource& source, const Field& field, Tag tag, void* at) {
  as_number(tag, at, [&]<class T>(T* /*typed*/) {
    if constexpr (std::is_floating_point_v<T>) {
      source.load_float(field, tag, at);
    } else {
      store_bytes(at, source.number<T>(field));
    }
  });
}

void load_numbers(const FieldSource& source, const Field& field, const NumberSpan& numbers) {
  if (FieldSource::copy_numbers(field, numbers.tag, numbers.first, numbers.count)) return;
  auto* at = static_cast<std::uint8_t*>(numbers.first);
  for (const Field& element : source.elements(field, numbers.count))
    load_number(source, element, numbers.tag, std::exchange(at, at + width_of(numbers.tag)));
}

}  // namespace steplog::detail
