#pragma once

#include "cli/system/common.hpp"

namespace steplog::cli {

/// A folder with a file of this name holds the logs of failed runs, which `verify` has kept beside a report.
/// They are no part of a corpus that the folder happens to be in.
inline constexpr const char* failed_runs_marker = ".steplog-failed-runs";

using FileTest = std::function<bool(const Path&)>;

/// The files that are named, and every `.steplog` under the folders that are, in a stable order. Links are
/// followed, and the extension may be in capitals.
/// `also_takes` is asked about each other file. Throws `Errc::invalid_argument` for a folder that holds none.
std::vector<Path> find_recordings(const std::vector<Path>& places, const FileTest& also_takes = {});

/// Returns the first 256 bytes of a file, filled up with zeros. It reads only a regular file.
std::string head_of(const Path& file);
/// Whether a file begins with the bytes that every log begins with.
bool begins_as_recording(const Path& file);

/// Calls `job` with each number below `count`, on up to `jobs` threads, or one for each core if that is 0.
/// It uses fewer if the limits of the process allow no more.
/// The first exception is thrown again once all have stopped.
void run_parallel(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& job);

}  // namespace steplog::cli
