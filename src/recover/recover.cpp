#include "recover/recover.hpp"

#include "compare/values.hpp"
#include "recover/borrowed_draws.hpp"
#include "recover/list_sizes.hpp"
#include "recover/number_search.hpp"
#include "steplog/detail/archive/encoder.hpp"
#include "value/lookup.hpp"

namespace steplog::detail {
namespace {

std::vector<Difference> differences(const Value& logged, const Field& own) {
  return compare_as_data(Tree(logged).root(), own).hashed;
}

std::string describe_draws(std::int64_t ahead) {
  if (ahead == 0) return "in the log, the generator has made another number of draws";
  const auto draws = static_cast<std::uint64_t>(std::abs(ahead));
  return cat("in the log, the generator is ", draws == 1 ? "one draw" : counted(draws, "draw"),
             ahead > 0 ? " ahead" : " behind");
}

// A generator may have hundreds of words, which say nothing that the remark does not.
void add_generators(const FlatState& state, const NumberSearch& search, Recovery& recovery) {
  constexpr std::size_t max_words_shown = 4;
  for (const GeneratorGuess& guess : search.generators) {
    const FieldPath first = path_to(state.root(), state.field_of(state.numbers()[guess.edits[0].number]));
    recovery.remarks.emplace(first, describe_draws(guess.draws));
    if (guess.edits.size() <= max_words_shown) continue;
    std::erase_if(recovery.fields, [&first](const Difference& field) {
      return field.path != first && field.path.is_within(first.parent());
    });
  }
}

Recovery recovery_of(const FlatState& edited, const NumberSearch& search, const FlatState& own) {
  Recovery recovery{{}, {}, search.is_confirmed, edited.with(search.edits)};
  recovery.fields = differences(recovery.state, own.root());
  add_generators(edited, search, recovery);
  return recovery;
}

void say_missing(const FlatState& state, const Field& list, std::size_t index, Recovery& recovery) {
  auto element = list.children();
  for (std::size_t i = 0; i < index; ++i) ++element;
  const FieldPath path = path_to(state.root(), list).element(list, *element, index);
  recovery.remarks[path] =
      list.tag() == Tag::list ? cat("the log lacks element ", index) : "the log lacks this entry";
}

std::optional<Recovery> try_shorter_list(const FlatState& state, const OtherSize& other,
                                         const StateDigest& logged, Deadline& deadline) {
  const Field& list = other.list.field;
  const std::size_t missing = list.size() - other.logged_size;
  const std::vector<MissingElement> ranked = missing == 1
                                                 ? rank_missing_elements(state, other.list)
                                                 : std::vector<MissingElement>{{other.logged_size, 0}};
  const auto attempt = [&](std::size_t index, double seconds) {
    FlatState shorter(without_elements(state, list, index, missing), logged);
    Deadline own_deadline(seconds);
    Recovery recovery = recovery_of(shorter,
                                    seconds > 0 ? search_numbers(shorter, logged.hash, own_deadline)
                                                : NumberSearch{{}, shorter.hash_with({}) == logged.hash, {}},
                                    state);
    if (missing == 1) say_missing(state, list, index, recovery);
    return recovery;
  };
  Recovery best = attempt(ranked[0].index, deadline.seconds_left() / 2);
  if (best.is_confirmed) return best;
  const bool stands_out =
      ranked[0].agreeing >= 2 && (ranked.size() == 1 || ranked[1].agreeing < ranked[0].agreeing);
  if (stands_out) return best;
  try {
    for (const MissingElement& element : std::span(ranked).subspan(1)) {
      deadline.spend(64 * state.hashed_size());
      if (Recovery recovery = attempt(element.index, 0); recovery.is_confirmed) return recovery;
    }
  } catch (const Deadline::Passed&) {  // The size is still known.
  }
  return std::nullopt;
}

}  // namespace

Recovery recover(const RecoveryClues& clues, const StateDigest& logged, double seconds) {
  Deadline deadline(seconds);
  FlatState state(clues.state, logged);
  state.take_history(clues.history);
  const std::vector<OtherSize> sizes = find_other_sizes(state);
  if (sizes.size() == 1 && sizes[0].logged_size < sizes[0].list.field.size()) {
    Deadline for_list(deadline.seconds_left() * 0.8);
    if (std::optional<Recovery> recovery = try_shorter_list(state, sizes[0], logged, for_list))
      return *recovery;
  }
  NumberSearch search = search_numbers(state, logged.hash, deadline);
  if (!search.is_confirmed && search.generators.empty()) {
    if (std::optional<GeneratorGuess> guess = borrow_draws(state, clues, seconds)) {
      Deadline again(seconds);
      search = search_numbers(state, logged.hash, again, std::move(guess));
    }
  }
  if (search.is_confirmed) return recovery_of(state, search, state);
  // In a list of another size every column differs, so a guess at one would be chance.
  std::erase_if(search.edits, [&](const Edit& edit) {
    const std::uint8_t* at = state.field_of(state.numbers()[edit.number]).data();
    return std::any_of(sizes.begin(), sizes.end(), [at](const OtherSize& other) {
      return at >= other.list.field.data() && at < other.list.field.end();
    });
  });
  Recovery recovery = recovery_of(state, search, state);
  for (const OtherSize& other : sizes) {
    recovery.fields.push_back({Change::size, path_to(state.root(), other.list.field).size(),
                               encode(std::uint64_t{other.logged_size}), size_value(other.list.field)});
  }
  return recovery;
}

StateDigest digest_in(LogReader& log, std::optional<std::uint64_t> step) {
  Entry entry;
  if (step) {
    log.seek(*step);
    log.next(entry);
  }
  const Checkpoint& checkpoint = step ? static_cast<const Checkpoint&>(entry) : log.start();
  const auto paths = std::span(log.paths()).first(checkpoint.fingerprints.size());
  return {checkpoint.hash.value_or(0), {paths.begin(), paths.end()}, checkpoint.fingerprints};
}

}  // namespace steplog::detail
