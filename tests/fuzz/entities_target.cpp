// Saved states with marks and labels: entities, pointers, enums, a visit and a script's tables.

#include <nlohmann/json.hpp>
#include <steplog/detail/visit/script_tables.hpp>
#include <steplog/state.hpp>

#include "cli/report/difference_json.hpp"
#include "compare/values.hpp"
#include "fuzz/targets.hpp"
#include "session/restore_state.hpp"

namespace steplog::test {
namespace {

using namespace detail;

enum class Rank : std::uint8_t { pawn, rook };

struct Piece {
  std::int16_t id = 0;
  Rank rank = Rank::pawn;
  Piece* guards = nullptr;

  void visit(Visitor& v) {
    v.field("rank", rank);
    v.field("guards", steplog::ref(guards));
  }
};

struct Board {
  std::vector<Piece> pieces;
  std::vector<std::pair<std::string, float>> clocks;
  bool is_over = false;
  std::optional<int> winner;
  ScriptTables script{"G", {{}}};

  void visit(Visitor& v) {
    v.field("pieces", keyed(pieces, &Piece::id));
    clocks.resize(v.begin_keyed("clocks", clocks.size()));
    for (auto& [player, seconds] : clocks) {
      v.element(player);
      v.element(seconds);
    }
    v.end();
    is_over = v.begin_choice("phase", is_over ? 1 : 0, std::array{"play", "over"}) == 1;
    if (is_over && v.optional("winner", winner.has_value())) v.element(winner ? *winner : winner.emplace());
    v.end();
    if (v.loading()) script = {"G"};
    engine_of(v).value("G", {&script, &script_tables_functions});
    if (script.tables.empty()) script.tables = {{}};
  }
};

Value some_board(std::int16_t first_id) {
  using ValueKind = ScriptValue::Kind;
  const ScriptValue second_table{ValueKind::table, 1};
  Board board{{{first_id, Rank::rook}, {3}, {9}}, {{"ann", 60}}, true, 1};
  board.pieces[1].guards = board.pieces.data();
  board.script.tables = {{0, 3}, {3, 2}};
  board.script.entries = {{{ValueKind::text, 0, "list"}, second_table},
                          {{ValueKind::text, 0, "same"}, second_table},
                          {{ValueKind::text, 0, "plan"}, {ValueKind::function, 0, "hunt"}},
                          {{ValueKind::integer, 1}, {ValueKind::real, 0}},
                          {{ValueKind::table, 0}, {ValueKind::boolean, 1}}};
  Value value;
  Encoder encoder;
  encode_state<Board>(&board, encoder, value, Fields::all);
  return value;
}

}  // namespace

bool run_entities(ByteSpan bytes) {
  static const Tree usual(some_board(5));
  const Value value = split_value(bytes);
  const Tree tree(value);
  cli::to_json(tree.root());
  for (const Difference& difference : compare(usual.root(), tree.root()).hashed)
    cli::difference_json(difference);
  Board other{{{5, Rank::rook}, {3}}, {{"bob", 1}}, false, {}};
  other.pieces[1].guards = other.pieces.data();
  try_as_other_layout(value, StateRef::loadable(other),
                      {{{"pieces[].rank", "pieces[].rank.of"}}, {"clocks"}});
  Board board;
  restore_state(value, StateRef::loadable(board), default_max_snapshot_bytes);
  for (const Piece& piece : board.pieces) {
    if (piece.guards != nullptr &&
        (piece.guards < board.pieces.data() || piece.guards > &board.pieces.back()))
      std::abort();
  }
  return true;
}

std::vector<Buffer> entities_seeds() { return {joined(some_board(5)), joined(some_board(-1))}; }

}  // namespace steplog::test
