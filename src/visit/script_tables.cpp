#include "steplog/detail/visit/script_tables.hpp"

#include <cmath>

#include "base/text.hpp"
#include "visit/engine_base.hpp"

namespace steplog::detail {
namespace {

using ScriptKind = ScriptValue::Kind;

// The labels of the choices that hold a text, for the kinds from `special` on.
constexpr std::array<std::string_view, 5> script_labels{"special", "function", "object", "class", "table"};

std::size_t label_index(ScriptKind kind) {
  return static_cast<std::size_t>(kind) - static_cast<std::size_t>(ScriptKind::special);
}

// A table that has only such keys is saved as a structure, so that each key has a path and a fingerprint.
bool is_member_name(const ScriptValue& key) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; };
  constexpr std::size_t max_letters = 200;
  if (key.kind != ScriptKind::text) return key.kind == ScriptKind::special;
  return !key.text.empty() && key.text.size() <= max_letters && is_letter(key.text[0]) &&
         std::all_of(key.text.begin(), key.text.end(),
                     [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); });
}

bool key_comes_first(const ScriptEntry& a, const ScriptEntry& b) {
  if (a.key.kind != b.key.kind) return a.key.kind < b.key.kind;
  if (a.key.bits != b.key.bits)
    return static_cast<std::int64_t>(a.key.bits) < static_cast<std::int64_t>(b.key.bits);
  return a.key.text < b.key.text;
}

// A table may be the value of many entries. It is saved in the one that is nearest to the first table, which
// is called its home. The others hold the path of that home.
class ScriptHomes {
 public:
  struct Home {
    std::size_t table = none;
    std::size_t entry = none;
    std::size_t depth = 0;
    bool is_structure = false;
  };
  static constexpr std::size_t none = ~std::size_t{0};

  explicit ScriptHomes(ScriptTables& script) : script_(script), homes_(script.tables.size()) {}

  Home& operator[](std::size_t table) {
    return table < homes_.size() ? homes_[table] : homes_.emplace_back();
  }
  [[nodiscard]] std::span<ScriptEntry> entries_of(std::size_t table) const {
    return std::span(script_.entries).subspan(script_.tables[table].first_entry, script_.tables[table].size);
  }

  // It is empty for a table with no home yet.
  std::string_view path_of(std::size_t table) {
    const Home& home = homes_[table];
    if (table == 0 || home.table == none) return table == 0 ? script_.name : "";
    std::string& path = paths_[table];
    if (path.empty()) {
      const ScriptValue& key = script_.entries[home.entry].key;
      const bool is_name = homes_[home.table].is_structure;
      path = cat(path_of(home.table),
                 is_name || key.kind != ScriptKind::text ? spell_script_key(key) : quoted(key.text));
    }
    return path;
  }
  void set_path(std::size_t table, std::string path) { paths_[table] = std::move(path); }

  static std::string quoted(std::string_view text) {
    std::string spelled = "[\"";
    for (const char letter : text) spelled.append(letter == '"' || letter == '\\' ? "\\" : "") += letter;
    return spelled + "\"]";
  }

 private:
  ScriptTables& script_;
  std::vector<Home> homes_;
  std::unordered_map<std::size_t, std::string> paths_;
};

class ScriptSaver {
 public:
  explicit ScriptSaver(ScriptTables& script) : script_(script), homes_(script) { settle(); }

  template <class Archive>
  void save_table(Archive& ar, std::size_t table) {
    const std::span<const ScriptEntry> entries = homes_.entries_of(table);
    const std::size_t count = entries.size() + (table == 0 && !deep_.empty() ? 1 : 0);
    const ScriptValue deep_key{ScriptKind::special, 0, ScriptTables::deep_key};
    const bool is_structure = homes_[table].is_structure;
    const auto save_entries = [&](const auto& save_entry) {
      for (const ScriptEntry& entry : entries) save_entry(entry.key, [&] { save_value(ar, entry); });
      if (count != entries.size()) save_entry(deep_key, [&] { save_deep_tables(ar); });
    };
    ar.on_hashed_byte(is_structure ? 0xfe : 0xff);
    ar.on_count(count);
    ar.on_mark(Mark::dynamic);
    if (is_structure) {
      Place* place = place_of(ar);
      ar.on_structure([&] {
        save_entries([&](const ScriptValue& key, const auto& save) {
          begin_member(ar, place, key.text);
          save();
        });
        if constexpr (std::is_same_v<Archive, Encoder>) {
          if (table == 0) save_outside_names(ar);
        }
      });
    } else {
      auto map = ar.begin_list(Tag::map);
      save_entries([&](const ScriptValue& key, const auto& save) { save_map_entry(ar, map, key, save); });
      ar.end_list(map, count);
    }
  }

 private:
  // So that the value nests no deeper than a reader allows.
  static constexpr std::size_t max_depth = 64;

  // It goes breadth first. A table that is a key must have a home before the entries with such keys can be
  // sorted.
  void settle() {
    std::vector<std::size_t> queue{0};
    std::vector<std::size_t> waiting;
    for (std::size_t done = 0; done < queue.size();) {
      for (; done < queue.size(); ++done) {
        const std::span<ScriptEntry> entries = homes_.entries_of(queue[done]);
        if (!std::is_sorted(entries.begin(), entries.end(), key_comes_first))
          std::sort(entries.begin(), entries.end(), key_comes_first);
        homes_[queue[done]].is_structure =
            !entries.empty() && std::all_of(entries.begin(), entries.end(), [](const ScriptEntry& entry) {
              return is_member_name(entry.key);
            });
        for (const ScriptEntry& entry : entries) {
          if (entry.key.kind == ScriptKind::table) break;
          if (entry.key.kind > ScriptKind::special && entry.key.text.empty()) refuse_key(queue[done]);
          adopt(queue[done], entry, queue);
        }
        if (!entries.empty() && entries.back().key.kind == ScriptKind::table) waiting.push_back(queue[done]);
      }
      std::erase_if(waiting, [&](std::size_t table) { return settle_table_keys(table, queue); });
    }
    if (!waiting.empty()) refuse_key(waiting[0]);
  }

  bool settle_table_keys(std::size_t table, std::vector<std::size_t>& queue) {
    std::span<ScriptEntry> entries = homes_.entries_of(table);
    while (entries.front().key.kind != ScriptKind::table) entries = entries.subspan(1);
    for (ScriptEntry& entry : entries) {
      if ((entry.key.text = homes_.path_of(static_cast<std::size_t>(entry.key.bits))).empty()) return false;
    }
    std::sort(entries.begin(), entries.end(),
              [](const ScriptEntry& a, const ScriptEntry& b) { return a.key.text < b.key.text; });
    for (const ScriptEntry& entry : entries) adopt(table, entry, queue);
    return true;
  }

  void adopt(std::size_t table, const ScriptEntry& entry, std::vector<std::size_t>& queue) {
    const auto child = static_cast<std::size_t>(entry.value.bits);
    if (entry.value.kind != ScriptKind::table || child == 0 || homes_[child].table != ScriptHomes::none)
      return;
    queue.push_back(child);
    if (homes_[table].depth < max_depth) {
      homes_[child] = {table, static_cast<std::size_t>(&entry - script_.entries.data()),
                       homes_[table].depth + 1};
    } else {
      homes_[child] = {0, ScriptHomes::none, 2};
      deep_.push_back(child);
      homes_.set_path(child, cat(script_.name, '.', ScriptTables::deep_key, '[', deep_.size(), ']'));
    }
  }

  [[noreturn]] void refuse_key(std::size_t table) {
    throw Error(Errc::misuse, cat(printable(homes_.path_of(table)),
                                  " has a key that is known only by its address, which changes from run to "
                                  "run; use an id as the key"));
  }

  template <class Archive>
  static Place* place_of([[maybe_unused]] Archive& ar) {
    if constexpr (std::is_same_v<Archive, FieldHasher>) return ar.cursor().place;
    return nullptr;
  }

  // Unlike the name of a field, a key is hashed.
  template <class Archive>
  static void begin_member(Archive& ar, [[maybe_unused]] Place* structure, std::string_view key) {
    if constexpr (std::is_same_v<Archive, Encoder>) {
      ar.on_name(std::string(key).c_str());
    } else {
      ar.resume(ar.stream().add_text(ar.at(), key.data(), key.size()));
      if constexpr (std::is_same_v<Archive, FieldHasher>)
        ar.cursor().to_map_value(find_keyed_member(*structure, key));
    }
  }

  template <class Archive, class Map, class Save>
  void save_map_entry(Archive& ar, Map& map, const ScriptValue& key, const Save& save) {
    ar.begin_element(map);
    const auto entry = ar.begin_map_key();
    save_simple(ar, key);
    ar.begin_map_value(entry);
    save();
    ar.end_map_entry(entry);
    ar.end_element(map);
  }

  template <class Archive>
  void save_deep_tables(Archive& ar) {
    ar.on_count(deep_.size());
    auto map = ar.begin_list(Tag::map);
    for (std::size_t i = 0; i < deep_.size(); ++i)
      save_map_entry(ar, map, {ScriptKind::integer, i + 1}, [&] { save_table(ar, deep_[i]); });
    ar.end_list(map, deep_.size());
  }

  void save_outside_names(Encoder& ar) {
    std::map<std::string_view, std::string_view> names;
    for (std::size_t table = 1; table < script_.tables.size(); ++table) {
      if (!script_.tables[table].outside_name.empty())
        names[homes_.path_of(table)] = script_.tables[table].outside_name;
    }
    if (names.empty()) return;
    ar.on_unhashed([&] {
      ar.on_name(ScriptTables::names_key.data());
      auto map = ar.begin_list(Tag::map);
      for (const auto& name : names)
        save_map_entry(ar, map, {ScriptKind::text, 0, name.first}, [&] { ar.on_text(name.second); });
      ar.end_list(map, names.size());
    });
  }

  template <class Archive>
  void save_value(Archive& ar, const ScriptEntry& entry) {
    const auto table = static_cast<std::size_t>(entry.value.bits);
    if (entry.value.kind != ScriptKind::table) {
      save_simple(ar, entry.value);
      if constexpr (std::is_same_v<Archive, Encoder>) {
        if (entry.value.kind <= ScriptKind::real) ar.correct_address(entry.address);
      }
    } else if (homes_[table].entry == static_cast<std::size_t>(&entry - script_.entries.data())) {
      save_table(ar, table);
    } else {
      save_simple(ar, {ScriptKind::table, 0, homes_.path_of(table)});
    }
  }

  template <class Archive>
  static void save_simple(Archive& ar, const ScriptValue& value) {
    ar.on_hashed_byte(static_cast<std::uint8_t>(value.kind));
    switch (value.kind) {
      case ScriptKind::boolean: return ar.on_number(value.bits != 0);
      case ScriptKind::integer: return ar.on_number(static_cast<std::int64_t>(value.bits));
      case ScriptKind::real: return ar.on_number(std::bit_cast<double>(value.bits));
      case ScriptKind::text: return ar.on_text(value.text);
      default:
        const auto choice = ar.begin_alternative(0, script_labels[label_index(value.kind)]);
        ar.on_text(value.text);
        ar.end_choice(choice);
    }
  }

  ScriptTables& script_;
  ScriptHomes homes_;
  std::vector<std::size_t> deep_;
};

class ScriptLoader {
 public:
  ScriptLoader(ScriptTables& script, FieldSource& source)
      : script_(script), source_(source), homes_(script) {}

  void load(const Field& root) {
    add_table(root, {});
    for (std::size_t table = 0; table < fields_.size(); ++table) load_table(table);
    std::unordered_map<std::string_view, std::size_t> by_path;
    for (std::size_t table = 0; (has_paths_ || names_) && table < fields_.size(); ++table)
      by_path[homes_.path_of(table)] = table;
    if (names_) take_outside_names(by_path);
    for (ScriptEntry& entry : script_.entries) {
      for (ScriptValue* value : {&entry.key, &entry.value}) {
        if (value->kind != ScriptKind::table || value->text.empty()) continue;
        const auto found = by_path.find(value->text);
        if (found == by_path.end())
          source_.fail(root, cat("no table was saved at ", printable(value->text.substr(0, 200))));
        value->bits = found->second;
      }
    }
  }

 private:
  void take_outside_names(const std::unordered_map<std::string_view, std::size_t>& by_path) {
    if (names_->tag() != Tag::map) source_.fail(*names_, "expected a map");
    for (const Field& name : names_->children()) {
      const auto table = by_path.find(load_simple(name.first()).text);
      if (table != by_path.end())
        script_.tables[table->second].outside_name = load_simple(name.second()).text;
    }
  }

  std::size_t add_table(const Field& field, ScriptHomes::Home home) {
    if (field.tag() != Tag::structure && field.tag() != Tag::map) source_.fail(field, "expected a table");
    home.is_structure = field.tag() == Tag::structure;
    homes_[fields_.size()] = home;
    fields_.push_back(field);
    script_.tables.emplace_back();
    return fields_.size() - 1;
  }

  void load_table(std::size_t table) {
    const Field field = fields_[table];
    // The interpreter needs about as much again, and a path may be spelled for each entry.
    source_.charge(field, field.size() + 1, 4 * sizeof(ScriptEntry));
    script_.tables[table] = {script_.entries.size(), field.size()};
    for (const Field& child : field.children()) {
      const std::string& name = child.node().name;
      if (table == 0 && name == ScriptTables::names_key) {
        names_ = child;
        --script_.tables[table].size;
        continue;
      }
      const bool is_map = field.tag() == Tag::map;
      const Field held = is_map ? child.second() : child;
      ScriptEntry entry{
          is_map ? load_simple(child.first())
                 : ScriptValue{name.starts_with('(') ? ScriptKind::special : ScriptKind::text, 0, name},
          {}};
      if (entry.key.kind == ScriptKind::real && std::isnan(std::bit_cast<double>(entry.key.bits)))
        source_.fail(child, "a key is NaN");
      if (entry.key.text.size() > max_path_bytes)
        source_.charge(child, held.bytes().size(), entry.key.text.size() / max_path_bytes);
      entry.value = held.tag() == Tag::structure || held.tag() == Tag::map
                        ? ScriptValue{ScriptKind::table, add_table(held, {table, script_.entries.size()})}
                        : load_simple(held);
      script_.entries.push_back(entry);
    }
  }

  ScriptValue load_simple(const Field& field) {
    switch (field.tag()) {
      case Tag::boolean: return {ScriptKind::boolean, field.bits() != 0 ? 1U : 0U};
      case Tag::i64: return {ScriptKind::integer, field.bits()};
      case Tag::f64: return {ScriptKind::real, field.bits()};
      case Tag::text: return {ScriptKind::text, 0, field.text()};
      default: break;
    }
    const auto* label = std::find(script_labels.begin(), script_labels.end(), field.node().label);
    if (label == script_labels.end() || field.first().tag() != Tag::text)
      source_.fail(field, "this is no value of a script");
    const auto kind =
        static_cast<ScriptKind>(static_cast<int>(ScriptKind::special) + (label - script_labels.begin()));
    if (kind == ScriptKind::table && field.first().text().empty())
      source_.fail(field, "the path of a table is empty");
    has_paths_ = has_paths_ || kind == ScriptKind::table;
    return {kind, 0, field.first().text()};
  }

  ScriptTables& script_;
  FieldSource& source_;
  ScriptHomes homes_;
  std::vector<Field> fields_;
  std::optional<Field> names_;
  bool has_paths_ = false;
};

template <class Archive>
void save_script(Archive& ar, void* script) {
  ScriptSaver(*static_cast<ScriptTables*>(script)).save_table(ar, 0);
}

}  // namespace

std::string spell_script_key(const ScriptValue& key) {
  if (is_member_name(key)) return cat('.', key.text);
  switch (key.kind) {
    case ScriptKind::boolean: return key.bits != 0 ? "[true]" : "[false]";
    case ScriptKind::integer: return cat('[', static_cast<std::int64_t>(key.bits), ']');
    case ScriptKind::real: return cat('[', shortest(std::bit_cast<double>(key.bits)), ']');
    case ScriptKind::text: return ScriptHomes::quoted(key.text);
    default: return cat("[<", script_labels[label_index(key.kind)], "> ", key.text, ']');
  }
}

constinit const ValueFunctions script_tables_functions{
    save_script, save_script, [](Locator& /*ar*/, void* /*script*/) {}, save_script,
    [](Loader& loader, const Field& field, void* script) {
      ScriptLoader(*static_cast<ScriptTables*>(script), loader.source()).load(field);
    }};

}  // namespace steplog::detail
