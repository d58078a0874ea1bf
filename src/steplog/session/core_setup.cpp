// How a SessionCore comes to be: from options, the environment and a request, to what it reads and writes.

#include "steplog/base/text.hpp"
#include "steplog/session/core.hpp"
#include "steplog/session/own_heap.hpp"

namespace steplog::detail {
namespace {

void validate(const Options& options) {
  const auto require = [](bool holds, std::string_view rule) {
    if (!holds) throw Error(Errc::invalid_argument, cat("Options::", rule));
  };
  require(options.hash_every != 0, "hash_every must be at least 1");
  require(options.detail <= Detail::full, "detail must be hash, fields or full");
  require(options.max_field_paths != 0 && options.max_field_paths <= max_paths,
          "max_field_paths must be 1 to 4096");
  require(options.max_snapshot_bytes <= ceiling_snapshot_bytes, "max_snapshot_bytes must be at most 3.5 GiB");
  require(options.max_lead != 0 && options.max_lead <= max_leading_inputs, "max_lead must be 1 to 4096");
  std::error_code ignored;
  if (!options.record.empty() && std::filesystem::equivalent(options.record, options.replay, ignored)) {
    throw Error(Errc::exists,
                cat(to_utf8(options.record), ": cannot record over the log that is being replayed"));
  }
}

// A log that a replay writes is to be compared with the one replayed, so it is made the same way.
void inherit(Options& options, const Header& replayed, std::uint64_t first_index) {
  options.seed = replayed.seed;
  options.first_index = first_index;
  options.detail = std::max(replayed.detail, options.detail == Detail::full ? Detail::full : Detail::hash);
  options.hash_every = replayed.hash_every;
  options.keyframe_every = replayed.keyframe_every;
  options.tags.insert(replayed.tags.begin(), replayed.tags.end());
}

void apply(const Request& request, Options& options) {
  options.seed = request.seed.value_or(options.seed);
  options.detail = request.detail.value_or(options.detail);
  options.hash_every = request.hash_every.value_or(options.hash_every);
  options.keyframe_every = request.keyframe_every.value_or(options.keyframe_every);
  options.max_snapshot_bytes = request.max_snapshot_bytes.value_or(options.max_snapshot_bytes);
  for (const auto& [key, value] : request.tags) options.tags[key] = value;
  for (const std::string& path : request.watch) {
    if (std::find(options.watch.begin(), options.watch.end(), path) == options.watch.end())
      options.watch.push_back(path);
  }
}

}  // namespace

SessionCore::SessionCore(Options options, BuildProbe probe, Request request, FileSystem& files)
    : options_(std::move(options)), request_(std::move(request)) {
  const OwnHeap heap;
  if (options_.use_environment) claim_ = claim_environment(options_);
  try {
    set_up(probe, files);
  } catch (const Error& error) {
    reply_error(error);
    throw;
  }
}

void SessionCore::set_up(BuildProbe probe, FileSystem& files) {
  if (claim_.link) {
    request_ = claim_.link->request();
    options_.record = from_utf8(request_.record);
    options_.replay = from_utf8(request_.replay);
    options_.overwrite = true;
    options_.keep_last_seconds = 0;
    if (request_.channel) remote_.emplace(*request_.channel);
    examiner_.emplace(request_, claim_.link->exchange());
  } else if (!options_.replay.empty()) {
    request_.source = Source::log;
    request_.keep_going = request_.keep_going || !options_.record.empty();
  }
  clock_ = Clock(options_.clock);
  apply(request_, options_);
  validate(options_);

  if (!options_.replay.empty()) playback_.emplace(options_, request_, files);
  if (request_.source == Source::log && playback_) {
    inherit(options_, playback_->header(), playback_->first_index());
    apply(request_, options_);
  } else if (driven() && request_.stop_before) {
    *request_.stop_before += options_.first_index;  // Only a log knows where it starts, so this was a count.
  }
  if (request_.source == Source::random) random_.emplace(options_.seed);
  clock_.set_index(options_.first_index);
  next_index_ = options_.first_index;

  if (options_.record.empty() && !claim_.link) return;
  reply_.header = {options_.game,    options_.game_version, options_.clock,          options_.seed,
                   options_.detail,  options_.hash_every,   options_.keyframe_every, options_.tags,
                   options_.content, describe_build(probe)};
  if (!options_.record.empty()) recording_.emplace(options_, reply_.header, files);
}

}  // namespace steplog::detail
