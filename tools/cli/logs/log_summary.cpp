#include "cli/logs/log_summary.hpp"

#include <algorithm>

#include "cli/logs/changes.hpp"

namespace steplog::cli {
namespace {

void take_notes(const std::vector<Note>& notes, std::uint64_t step, LogSummary& summary) {
  for (const Note& note : notes) {
    const std::string name = note.name.substr(0, max_path_bytes);
    const auto mention = [&](std::vector<LogSummary::Mention>& list, std::uint64_t count) {
      if (list.size() < LogSummary::max_listed) list.push_back({step, name, count});
    };
    if (note.kind == NoteKind::state) {
      ++summary.keyframes;
    } else if (note.kind == NoteKind::capture) {
      if (summary.captures.size() < LogSummary::max_listed || summary.captures.contains(name))
        ++summary.captures[name];
    } else if (note.kind == NoteKind::watch) {
      if (summary.watched.size() < LogSummary::max_listed) summary.watched.insert(name);
    } else if (note.kind == NoteKind::marker) {
      ++summary.marker_count;
      mention(summary.markers, 0);
    } else if (note.kind == NoteKind::dropped) {
      summary.dropped_steps += dropped_count(note);
      mention(summary.drops, dropped_count(note));
    } else if (note.kind == NoteKind::float_mode) {
      mention(summary.float_modes, 0);
    }
  }
}

void take_changes(const Entry& entry, LogSummary& summary) {
  const std::uint64_t step = entry.step.index;
  try {
    if (entry.find(NoteKind::changed_state) != nullptr &&
        ++summary.state_change_count <= LogSummary::max_changes)
      summary.state_changes.push_back({step, describe_state_change(step, changes_of(entry))});
    if (entry.find(NoteKind::changed_input) != nullptr &&
        ++summary.input_change_count <= LogSummary::max_changes)
      summary.input_changes.push_back({step, describe_input_change(step, changes_of(entry))});
  } catch (const Error&) {  // The change still counts, though its fields cannot be read.
  }
}

}  // namespace

std::vector<std::string> LogSummary::warnings() const {
  std::vector<std::string> found;
  if (hashes > 1 && !hash_changes) found.emplace_back(constant_hash_warning);
  if (!float_modes.empty()) {
    found.push_back(fmt::format("the floating-point mode changed to '{}' by step {}", float_modes[0].text,
                                float_modes[0].step));
  }
  return found;
}

LogSummary summarize_log(const Path& path, const ReadOptions& options, const OnProgress& on_progress) {
  LogReader log(path, options);
  LogSummary summary;
  summary.format_version = log.version();
  summary.header = log.header();
  summary.layout = log.layout();
  summary.file_bytes = options.files->open(path)->size();
  summary.first_index = log.start().index;
  take_notes(log.start().notes, summary.first_index, summary);
  summary.first_float_mode = summary.float_modes.empty() ? Pairs(summary.header.build)["float_mode"]
                                                         : summary.float_modes.back().text;
  summary.float_modes.clear();
  std::optional<std::uint64_t> last_hash = log.start().hash;
  bool is_watching = false;
  for (Entry entry; next_entry(log, entry, on_progress);) {
    if (!entry.notes.empty()) {
      is_watching = watching_in(entry).value_or(is_watching);
      take_changes(entry, summary);
    }
    summary.watched_steps += is_watching ? 1 : 0;
    ++(entry.finished ? summary.finished_steps : summary.unfinished_steps);
    take_notes(entry.notes, entry.step.index, summary);
    if (!entry.hash) continue;
    ++summary.hashes;
    summary.hash_changes = summary.hash_changes || (last_hash && last_hash != entry.hash);
    last_hash = entry.hash;
  }
  take_notes(log.trailer(), log.position(), summary);
  std::copy_if(log.trailer().begin(), log.trailer().end(), std::back_inserter(summary.last_remarks),
               is_from_between_steps);
  summary.ending = log.ending();
  summary.paths = log.paths();
  return summary;
}

}  // namespace steplog::cli
