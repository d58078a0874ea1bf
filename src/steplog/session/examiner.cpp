#include "steplog/session/examiner.hpp"

#include <cereal/details/util.hpp>

#include "steplog/base/system.hpp"
#include "steplog/state/compare.hpp"
#include "steplog/state/describe.hpp"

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

Examiner::Examiner(const Request& request, Exchange exchange)
    : request_(request),
      exchange_(std::move(exchange)),
      probe_(reinterpret_cast<decltype(probe_)>(find_function("steplog_probe_step"))) {}

void Examiner::after_state(const StateRef& state, Sample& sample) {
  state_lasts_ =
      state_lasts_ && state.may_last && (state_.object == nullptr || state_.object == state.object);
  state_ = state;
  if (!request_.watch_between_steps || !state_lasts_) return;
  hash_ = sample.hash();
  snapshot_ = sample.snapshot().value;
  ++states_seen_;
}

void Examiner::before_step(std::uint64_t index, const DrawFunction& draw) {
  for (std::uint32_t i = 0; draw && i < request_.draws; ++i) {
    if (image_.width() == 0) image_ = Image(320, 240);
    draw(image_, {static_cast<double>(i) / request_.draws, ""});
  }
  // Only once it has been handed in twice is it known to last.
  if (states_seen_ < 2 || !state_lasts_ || outside_change_.step ||
      state_.hash(state_.object, nullptr) == hash_)
    return;
  Sample now;
  now.reset(state_);
  outside_change_.verdict = Verdict::diverged;
  outside_change_.step = index;
  take_comparison(compare(Tree(snapshot_).root(), Tree(now.snapshot().value).root()), outside_change_);
}

LastCall Examiner::step_begins(std::uint64_t index) {
  if (index == request_.break_before) {
    write_debugger_script(index);
    return break_into_debugger;
  }
  return probe_ != nullptr ? probe_(index, 1) : nullptr;
}

void Examiner::step_ends(std::uint64_t index) const {
  if (probe_ != nullptr) probe_(index, 0);
}

// A game that cannot be asked to draw does so once for each offer, so it is given more offers or fewer.
std::uint32_t Examiner::steps_for_offer(bool can_draw) {
  ++offers_;
  return !can_draw && request_.draws > 1 && offers_ % request_.draws != 0 ? 0 : request_.steps_per_offer;
}

void Examiner::fill_in(Reply& reply) const {
  reply.offers_time = offers_ != 0;
  reply.state_lasts = state_lasts_;
  reply.state_is_global = state_lasts_ && has_static_storage(state_.object);
  reply.outside_change = outside_change_;
}

void Examiner::write_debugger_script(std::uint64_t index) const {
  std::string script = echo(cat("stopped just before step ", index, "; `continue` runs it"));
  std::vector<const void*> addresses;
  Value value = encode(false);
  if (state_lasts_) {
    Encoder encoder;
    encoder.note_addresses(addresses);
    state_.encode(state_.object, encoder, value, Encoder::Fields::all);
  }
  const Tree tree(value);
  for (const std::string& path : request_.watch_paths) {
    const std::optional<Field> field = state_lasts_ ? field_at(tree.root(), path) : std::nullopt;
    std::size_t number = 0;
    const bool found = field && is_scalar(field->tag()) && count_numbers(tree.root(), *field, number);
    const std::uintptr_t address = found ? reinterpret_cast<std::uintptr_t>(addresses.at(number)) : 0;
    // What lies just below this frame was a temporary in some `save`.
    if (!found || reinterpret_cast<std::uintptr_t>(&number) - address < mebibyte) {
      script += echo(cat(shown_path(path), " has no address before this step, so it is not watched"));
    } else {
      script += echo(cat("watching ", shown_path(path))) +
                cat("watch -l *(", debugger_type(field->tag()), "*)0x", hex(address), '\n');
    }
  }
  // Last, since it fails with no debug information, and that ends a script.
  if (state_lasts_) {
    script += cat("set $state = ('", cereal::util::demangle(state_.type->name()), "'*)0x",
                  hex(reinterpret_cast<std::uintptr_t>(state_.object)), '\n',
                  echo("`print *$state` shows the game"));
  }
  write_file(exchange_.debugger_script_path(), bytes_of(script));
}

}  // namespace steplog::detail
