#include "capi/handles.hpp"

using namespace steplog;
using namespace steplog::detail;

namespace {

void give_result(Result result, steplog_session& session, steplog_result& into) {
  result.fields.insert(result.fields.begin(), {std::string(to_string(result.verdict)), result.message});
  const char* const* texts = session.lent.lend(std::move(result.fields));
  into = {into.struct_size,
          texts[0],
          texts[1],
          texts + 2,
          result.steps_checked,
          result.hashes_checked,
          result.step.value_or(0),
          result.step ? 1U : 0U,
          result.exit_code()};
}

}  // namespace

uint64_t steplog_seed(const steplog_session* session) {
  return session != nullptr ? session->impl.options().seed : 0;
}
const char* steplog_tag(const steplog_session* session, const char* key) {
  if (session == nullptr || key == nullptr) return nullptr;
  for (const auto& [name, value] : session->impl.options().tags) {
    if (name == key) return value.c_str();
  }
  return nullptr;
}
int steplog_running(steplog_session* session) {
  return session != nullptr && impl_of(session).running() ? 1 : 0;
}
int steplog_replaying(const steplog_session* session) {
  return session != nullptr && session->impl.replaying() ? 1 : 0;
}
int steplog_recording(steplog_session* session) {
  return session != nullptr && impl_of(session).recording() ? 1 : 0;
}

const steplog_clock* steplog_session_clock(const steplog_session* session) {
  return session != nullptr ? reinterpret_cast<const steplog_clock*>(&session->impl.clock()) : nullptr;
}

steplog_status steplog_start(steplog_session* session, const steplog_value* state) {
  return guarded([&] { impl_of(session).start(session->keep(state)); });
}

steplog_status steplog_offer_elapsed(steplog_session* session, uint64_t elapsed_ns, steplog_plan* plan) {
  return guarded([&] { give(impl_of(session).offer_elapsed(elapsed_ns), plan); });
}

steplog_status steplog_begin_step(steplog_session* session, const steplog_value* input, steplog_step* step) {
  if (session != nullptr && session->state) session->state->note_caller(STEPLOG_FRAME_ADDRESS());
  LastCall last_call = nullptr;
  const steplog_status status = guarded([&] {
    SessionImpl& impl = impl_of(session);
    give(impl.begin_step(Described(input, session->tables).input(), last_call), step);
  });
  if (last_call != nullptr) last_call();
  return status;
}

steplog_status steplog_begin_step_with_state(steplog_session* session, const steplog_value* input,
                                             const steplog_value* state, steplog_step* step) {
  if (session != nullptr && session->state) session->state->note_caller(STEPLOG_FRAME_ADDRESS());
  LastCall last_call = nullptr;
  const steplog_status status = guarded([&] {
    SessionImpl& impl = impl_of(session);
    const Described described(state, session->tables);
    const StateRef before = described.state();
    session->input = Described(input, session->tables);
    give(impl.begin_step(session->input->input(), last_call, &before), step);
  });
  if (last_call != nullptr) last_call();
  return status;
}

steplog_status steplog_end_step(steplog_session* session, const steplog_value* state) {
  return guarded([&] { impl_of(session).end_step(session->keep(state)); });
}

steplog_status steplog_finish(steplog_session* session, steplog_result* result) {
  return guarded([&] {
    require_size(result, "steplog_result");
    Result finished = impl_of(session).finish();
    give_result(std::move(finished), *session, *result);
  });
}

steplog_status steplog_finish_with_state(steplog_session* session, const steplog_value* state,
                                         steplog_result* result) {
  return guarded([&] {
    require_size(result, "steplog_result");
    const Described described(state, given(session, "the session")->tables);
    const StateRef last = described.state();
    Result finished = impl_of(session).finish(&last);
    give_result(std::move(finished), *session, *result);
  });
}

steplog_status steplog_set_can_save(steplog_session* session, int can_save) {
  return guarded([&] { impl_of(session).set_can_save(can_save != 0); });
}

steplog_status steplog_divergence(steplog_session* session, steplog_result* result) {
  return guarded([&] {
    require_size(result, "steplog_result");
    Result so_far = impl_of(session).divergence().value_or(Result());
    give_result(std::move(so_far), *session, *result);
  });
}

steplog_status steplog_recording_error(steplog_session* session) {
  return guarded([&] { throw_if(impl_of(session).error()); });
}

steplog_status steplog_capture(steplog_session* session, const char* name, const steplog_value* value,
                               void (*read)(void* data)) {
  return guarded([&] {
    Described captured(value, given(session, "the session")->tables);
    given(read, "the function that reads");
    SessionImpl& impl = impl_of(session);
    impl.capture(given(name, "the name"), captured.input(), [read, value] { read(value->data); });
  });
}

steplog_status steplog_mark(steplog_session* session, const char* name) {
  return guarded([&] { impl_of(session).mark(given(name, "the name")); });
}

steplog_status steplog_save_log(steplog_session* session, const char* path) {
  return guarded([&] { throw_if(impl_of(session).save_log(from_utf8(given(path, "the path")))); });
}

steplog_status steplog_rewind(steplog_session* session, uint64_t index, const steplog_value* state) {
  return guarded([&] { impl_of(session).rewind(index, session->keep(state)); });
}

steplog_status steplog_seek(steplog_session* session, uint64_t index, const steplog_value* state) {
  return guarded([&] { impl_of(session).seek(index, session->keep(state)); });
}

steplog_status steplog_on_draw(steplog_session* session, steplog_draw draw, void* user) {
  return guarded([&] {
    impl_of(session).on_draw(
        [draw = given(draw, "the function that draws"), user](Image& image, const View& view) {
          draw(user, reinterpret_cast<std::uint8_t*>(image.pixels().data()), image.width(), image.height(),
               view.blend, view.viewpoint.c_str());
        });
  });
}
