#pragma once

#include "protocol/messages.hpp"
#include "steplog/detail/archive/encoder.hpp"

// The messages that recordings/protocol/v1 holds. No member has its default value, and members of one type
// have different values, so a member that is lost or swapped changes the bytes.
namespace steplog::test {

inline detail::Finding sample_finding() {
  using detail::Change;
  using detail::encode;
  using detail::FieldPath;
  detail::Finding finding;
  finding.verdict = Verdict::diverged;
  finding.message = "first observed difference in steps 40 to 41";
  finding.steps_checked = 39;
  finding.hashes_checked = 13;
  finding.step = 41;
  finding.earliest_step = 40;
  finding.expected_hash = 0x1111;
  finding.actual_hash = 0x2222;
  finding.fields = {{Change::value, FieldPath("units[17].hp"), encode(40), encode(39)}};
  finding.unlisted_fields = 5;
  finding.unhashed = {{7, {Change::value, FieldPath("timer"), encode(1.5F), encode(2.5F)}}};
  finding.layout = {{Change::field_added, FieldPath("lives"), {}, encode(3)}};
  finding.stages = {"audio"};
  finding.warnings = {detail::skipped_steps_warning(12), {"no step had the watched field 'x'"}};
  return finding;
}

inline detail::Request sample_request() {
  detail::Request request;
  request.source = detail::Source::log;
  request.replay = "in.steplog";
  request.record = "out.steplog";
  request.stop_before = 100;
  request.keep_going = true;
  request.lenient = true;
  request.want_state = true;
  request.start_from = 50;
  request.channel = 199;
  request.draws = 3;
  request.steps_per_offer = 2;
  request.watch_between_steps = true;
  request.break_before = 60;
  request.watch_paths = {"units[17].hp"};
  request.seed = 7;
  request.detail = Detail::full;
  request.hash_every = 4;
  request.keyframe_every = 16;
  request.max_snapshot_bytes = 4096;
  request.tags = {{"level", "dunes"}};
  request.watch = {"score"};
  return request;
}

inline detail::Reply sample_reply() {
  detail::Reply reply;
  reply.final = true;
  reply.finding = sample_finding();
  reply.header.game = "toy";
  reply.header.game_version = "1.4";
  reply.header.clock = {60, 20, 5};
  reply.header.seed = 7;
  reply.header.content = {{"levels", "abc"}};
  reply.header.build = {{"compiler", "gcc 12.2.0"}};
  reply.can_load = true;
  reply.can_draw = true;
  reply.owns_loop = false;
  reply.offers_time = true;
  reply.state_lasts = true;
  reply.state_is_global = true;
  reply.outside_change.step = 9;
  reply.next_index = 42;
  reply.default_input = detail::encode(false);
  reply.state = detail::encode(std::int64_t{-8});
  reply.state_hash = 0x3333;
  reply.record_error = "the disk is full";
  return reply;
}

inline detail::DriveCommand sample_drive_command() {
  return {detail::DriveCommand::Kind::frame, 30, detail::encode(true), 320, 240, {0.25, "above"}};
}

inline detail::DriveResponse sample_drive_response() {
  return {"the game cannot be drawn", 31, 0x4444, sample_finding(), detail::encode(2.0), "RGBA"};
}

}  // namespace steplog::test
