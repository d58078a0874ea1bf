#include "session/remote/gdb_script.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "os/system.hpp"
#include "session/core.hpp"
#include "value/lookup.hpp"

namespace steplog::detail {
namespace {

// How many numbers come before `target`. False until it is reached.
bool count_numbers(const Field& field, const Field& target, std::size_t& count) {
  if (is_scalar(field.tag())) {
    if (field.data() == target.data()) return true;
    ++count;
  }
  for (const Field& child : field.children()) {
    if (count_numbers(child, target, count)) return true;
  }
  return false;
}

std::string_view debugger_type(Tag tag) {
  constexpr std::array<std::string_view, 12> types{
      "unsigned char", "char", "unsigned char",      "signed char", "unsigned short", "short",
      "unsigned int",  "int",  "unsigned long long", "long long",   "float",          "double"};
  return types[static_cast<std::size_t>(tag) - 1];
}

// A path may hold a map's key, which comes from a recording, and a debugger obeys its script.
std::string echo(std::string_view text) {
  std::string safe = printable(text);
  std::replace(safe.begin(), safe.end(), '\\', '/');
  std::replace(safe.begin(), safe.end(), '"', '\'');
  return cat("echo steplog: ", safe, "\\n\n");
}

}  // namespace

void GdbScript::state_changed(const SessionCore& core) { state_.note(core.state().ref()); }

void GdbScript::step_began(const SessionCore& core, const InputRef& /*input*/, const Entry* /*replayed*/,
                           LastCall& last_call) {
  if (core.index() != step_) return;
  write();
  last_call = break_into_debugger;
}

void GdbScript::write() const {
  const StateRef& state = state_.ref();
  std::string script = echo(cat("stopped just before step ", step_, "; `continue` runs it"));
  std::vector<const void*> addresses;
  Value value = encode(false);
  if (state_.lasts()) {
    Encoder encoder;
    encoder.note_addresses(addresses);
    state.encode(state.object, encoder, value, Encoder::Fields::all);
  }
  const Tree tree(value);
  for (const FieldPath& path : watched_) {
    const std::optional<Field> field = state_.lasts() ? field_at(tree.root(), path) : std::nullopt;
    std::size_t number = 0;
    const bool found = field && is_scalar(field->tag()) && count_numbers(tree.root(), *field, number);
    const std::uintptr_t address = found ? reinterpret_cast<std::uintptr_t>(addresses.at(number)) : 0;
    // What lies just below this frame was a temporary in some `save`.
    if (!found || reinterpret_cast<std::uintptr_t>(&number) - address < mebibyte) {
      script += echo(cat(path.shown(), " has no address before this step, so it is not watched"));
    } else {
      script += echo(cat("watching ", path.shown())) +
                cat("watch -l *(", debugger_type(field->tag()), "*)0x", hex(address), '\n');
    }
  }
  // Last, since it fails with no debug information, and that ends a script.
  if (state_.lasts()) {
    script += cat("set $state = ('", cereal::util::demangle(state.type->name()), "'*)0x",
                  hex(reinterpret_cast<std::uintptr_t>(state.object)), '\n',
                  echo("`print *$state` shows the game"));
  }
  write_file(file_, bytes_of(script));
}

}  // namespace steplog::detail
