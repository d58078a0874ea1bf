#include "session/record/log_file.hpp"

#include "base/text.hpp"
#include "session/record/earlier_logs.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {

LogFile::LogFile(const Options& options, Header header, FileSystem& files)
    : header_(std::move(header)),
      files_(files),
      max_snapshot_bytes_(options.max_snapshot_bytes),
      kept_steps_(std::uint64_t{options.keep_last_seconds} * options.clock.steps_per_second),
      sync_every_(options.sync_every) {
  const auto open = [&] {
    writer_ = std::make_unique<LiveWriter>(options.record, header_,
                                           options.overwrite ? Existing::replace : Existing::refuse,
                                           max_snapshot_bytes_, files);
  };
  try {
    open();
  } catch (const Error& error) {
    if (error.code() != Errc::exists) throw;
    if (kept_steps_ == 0) {
      throw Error(Errc::exists,
                  cat(error.what(), "; choose another name, or set STEPLOG_OVERWRITE=1 to replace it"));
    }
    const Path previous = set_aside_earlier_log(options, files);
    open();
    writer_->set_permissions(permissions_of(previous));
  }
}

void LogFile::sync_if_asked() {
  if (sync_every_ == 0) return;
  writer_->sync();
  if (!std::exchange(name_is_synced_, true)) files_.sync_folder(writer_->path().parent_path());
  unsynced_steps_ = 0;
}

void LogFile::promote_successor() {
  // Or a power cut could leave the name on a file that has nothing in it.
  if (sync_every_ != 0) successor_->sync();
  successor_->replace(*writer_);
  writer_ = std::move(successor_);
  name_is_synced_ = false;
}

void LogFile::rewind(std::uint64_t index) {
  if (successor_ && index < successor_->first_index()) drop_successor();
  each(&LiveWriter::rewind, index);
}

LiveWriter& LogFile::turn_over() {
  if (successor_) promote_successor();
  successor_ =
      std::make_unique<LiveWriter>(successor_path(), header_, Existing::replace, max_snapshot_bytes_, files_);
  successor_->set_permissions(writer_->permissions());
  return *successor_;
}

std::uint64_t LogFile::first_kept() const {
  return kept_steps_ == 0 ? 0 : writer_->next_done() - std::min(writer_->next_done(), kept_steps_);
}

// Its file may be there though it could not be started, or from an earlier run that was killed.
void LogFile::drop_successor() {
  if (kept_steps_ == 0 || !writer_->opened_by_this_process()) return;
  successor_.reset();
  try {
    const std::unique_ptr<File> lock = lock_if_present(successor_path(), files_);
    std::error_code ignored;
    std::filesystem::remove(successor_path(), ignored);
  } catch (const Error&) {  // Another recorder is writing a log of that name.
  }
}

void LogFile::save_as(const Path& path) {
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored) && !std::filesystem::is_empty(path, ignored)) {
    throw Error(Errc::exists, cat(to_utf8(path), ": already exists"));
  }
  writer_->save_as(path, first_kept());
}

std::string LogFile::close(bool finished, const Checkpoint& last) {
  drop_successor();
  closed_ = true;
  writer_->end(finished);
  sync_if_asked();
  try {
    writer_->compact(first_kept(), last);
  } catch (const Error& error) {
    if (error.code() == Errc::damaged) throw;
    if (writer_->is_in_place()) return error.what();
    throw Error(Errc::io,
                "the log was moved while it was being written, and is whole only under its new name");
  } catch (const std::bad_alloc&) {
    return "memory ran out";
  }
  if (sync_every_ != 0) files_.sync_folder(writer_->path().parent_path());
  return {};
}

}  // namespace steplog::detail
