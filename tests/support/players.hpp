#pragma once

#include "log/compact_writer.hpp"
#include "log/reader.hpp"
#include "support/shell.hpp"

namespace steplog::test {

/// A developer's folder, with a player's in it. The games are those of tests/bugs/players.cpp.
struct Players : Shell {
  /// Plays `bugs GAME` live in the player's folder, after `setup`, and sends the log as a.steplog.
  void play(const std::string& game, const std::string& setup = "") const {
    must(cat("mkdir -p player && cd player && rm -f ../a.steplog && { ", setup,
             " STEPLOG_RECORD=../a.steplog bugs ", game, "; test -s ../a.steplog; } 2>&1"));
  }

  [[nodiscard]] Json why(const std::string& game, std::string_view expected = "diverged",
                         std::string_view more = "") const {
    return verdict(cat("why --game 'bugs ", game, "' a.steplog ", more), expected);
  }

  /// Changes the header of a.steplog, as if it came from a machine that a test cannot be.
  void edit_header(const std::function<void(Header&)>& edit) const {
    LogReader log(*this / "a.steplog");
    Header header = log.header();
    edit(header);
    AtomicFile file(*this / "edited.steplog");
    CompactWriter writer(file, header, log.start(), log.paths());
    for (Entry entry; log.next(entry);) writer.add(entry);
    writer.close(true);
    file.commit_unsynced();
    must("mv edited.steplog a.steplog");
  }
};

/// Returns the causes of a result, less those that only a search of the traced step has found.
inline Strings untraced_causes(const Json& result) {
  Strings causes;
  for (const Json& finding : result.value("findings", Json::array())) {
    if (finding.at("proof").get<std::string>().empty()) causes.push_back(finding.at("cause"));
  }
  return causes;
}

}  // namespace steplog::test
