#include "session/remote/gdb_script.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "os/system.hpp"
#include "session/core.hpp"
#include "session/remote/located_state.hpp"
#include "value/lookup.hpp"

namespace steplog::detail {
namespace {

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

// Allocates some blocks of every size up to a few times `bytes`.
std::vector<std::vector<char>> take_free_memory(std::size_t bytes) {
  constexpr std::size_t largest_small_block = 1024;
  std::vector<std::vector<char>> blocks;
  for (std::size_t size = 8; size <= 4 * bytes + largest_small_block;
       size += size < largest_small_block ? 8 : size / 2) {
    for (int copy = 0; copy < (size < largest_small_block ? 16 : 2); ++copy)
      blocks.emplace_back().reserve(size);
  }
  return blocks;
}

std::string watch_command(const FieldPath& path, const LocatedState& first, const LocatedState& second) {
  if (!value_at(first.root(), path))
    return echo(cat("the state has no field ", path.shown(), " before this step, so it is not watched"));
  const std::optional<Field> field = first.number_at(path);
  if (!field) return echo(cat(path.shown(), " is not a single number in memory, so it is not watched"));
  const auto address = reinterpret_cast<std::uintptr_t>(first.address_of(path));
  if (address == 0)
    return echo(
        cat(path.shown(), " is kept by an interpreter that does not tell where, so it is not watched"));
  // What lies just below this frame was a temporary too.
  if (second.address_of(path) != first.address_of(path) ||
      reinterpret_cast<std::uintptr_t>(STEPLOG_FRAME_ADDRESS()) - address < mebibyte) {
    return echo(cat(path.shown(), " is saved through a temporary copy, so it has no address to watch"));
  }
  return echo(cat("watching ", path.shown())) +
         cat("watch -l *(", field->node().mark == Mark::reference ? "void*" : debugger_type(field->tag()),
             "*)0x", hex(address), '\n');
}

}  // namespace

void GdbScript::state_changed(const SessionCore& core) {
  state_.note(core.state().ref());
  if (!is_early_ || core.index() != step_) return;
  write();
  break_into_debugger();
}

void GdbScript::step_began(const SessionCore& core, const InputRef& /*input*/, const Entry* /*replayed*/,
                           LastCall& last_call) {
  state_.check_still_there();
  if (is_early_ || core.index() != step_) return;
  write();
  // The probe has a last call of its own, which fills the stack.
  if (last_call != nullptr) return break_into_debugger();
  last_call = break_into_debugger;
}

void GdbScript::write() const {
  const StateRef& state = state_.ref();
  std::string script = echo(cat("stopped just before step ", step_, "; `continue` runs it"));
  if (!state_.lasts()) {
    for (const FieldPath& path : watched_)
      script += echo(cat(path.shown(), " is not watched, since the game hands in a copy of its state"));
    return write_file(file_, bytes_of(script));
  }
  const LocatedState first(state);
  // A number that `save` copies into a temporary on the heap lies elsewhere once that memory is taken.
  const std::vector<std::vector<char>> taken = take_free_memory(first.root().bytes().size());
  const LocatedState second(state);
  for (const FieldPath& path : watched_) script += watch_command(path, first, second);
  // Last, since it fails with no debug information, and that ends a script.
  if (!state.is_from_c && state.type != nullptr && state.view_bytes == 0) {
    // gdb reads one letter in quotes as a character.
    const std::string type = cereal::util::demangle(state.type->name());
    script += cat("set $state = (", type.size() == 1 ? type : cat('\'', type, '\''), "*)0x",
                  hex(reinterpret_cast<std::uintptr_t>(state.object)), '\n',
                  echo("`print *$state` shows the game"));
  }
  write_file(file_, bytes_of(script));
}

}  // namespace steplog::detail
