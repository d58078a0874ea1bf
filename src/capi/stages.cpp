#include "capi/handles.hpp"

using namespace steplog;
using namespace steplog::detail;

steplog_status steplog_add_stage(steplog_session* session, const char* name, const steplog_value* state,
                                 steplog_stage** stage) {
  return guarded([&] {
    *given(stage, "the place for the stage") = nullptr;
    steplog_value loadable = whole_value(state);
    loadable.struct_size = sizeof loadable;
    loadable.loadable = 1;
    SessionImpl& impl = impl_of(session);
    steplog_stage& added = session->stages.emplace_back(&loadable);
    added.worker = impl.add_stage(given(name, "the name"), added.state.state());
    added.scheduler = impl.scheduler().get();
    *stage = &added;
  });
}

steplog_status steplog_remove_stage(steplog_session* session, const char* name) {
  return guarded([&] { impl_of(session).remove_stage(given(name, "the name")); });
}

steplog_status steplog_stages_to_load(steplog_session* session, const char* const** names) {
  return guarded([&] {
    std::vector<std::string> stages = impl_of(session).stages_to_load();
    *given(names, "the place for the names") = session->lent.lend(std::move(stages));
  });
}

steplog_status steplog_start_stages(steplog_session* session) {
  return guarded([&] { impl_of(session).start_stages(); });
}

int steplog_can_begin_step(steplog_session* session) {
  return session != nullptr && impl_of(session).can_begin_step() ? 1 : 0;
}

steplog_status steplog_wait_for_stages(steplog_session* session, uint64_t index) {
  return guarded([&] { impl_of(session).wait_for_stages(index); });
}

steplog_status steplog_stop_stages(steplog_session* session, void (*join_threads)(void* user), void* user) {
  return guarded([&] {
    impl_of(session).stop_stages([join_threads, user] {
      if (join_threads != nullptr) join_threads(user);
    });
  });
}

steplog_status steplog_stage_begin_step(steplog_stage* stage, uint64_t index, const steplog_value* input,
                                        steplog_step* step) {
  std::optional<Step> begun;
  const steplog_status status = guarded([&] {
    given(stage, "the stage");
    stage->input = Described(input, stage->tables);
    begun = stage->scheduler->fetch(*stage->worker, index, stage->input->input());
  });
  if (begun) give(*begun, step);
  return begun || status != STEPLOG_OK ? status : STEPLOG_STOPPED;
}

steplog_status steplog_stage_note_changes(steplog_stage* stage) {
  return guarded([&] { given(stage, "the stage")->worker->notes_changes = true; });
}

steplog_status steplog_stage_end_step(steplog_stage* stage, uint64_t index) {
  return guarded([&] { given(stage, "the stage")->scheduler->hand_in(*stage->worker, index); });
}

steplog_status steplog_snapshot(steplog_session* session,
                                void (*take)(void* user, const void* bytes, size_t count), void* user) {
  return guarded([&] {
    const Buffer bytes = impl_of(session).snapshot().encode();
    given(take, "the function that takes it")(user, bytes.data(), bytes.size());
  });
}

steplog_status steplog_restore(steplog_session* session, const void* bytes, size_t count) {
  return guarded(
      [&] { impl_of(session).restore(StagedState::decode(bytes_at(given(bytes, "the snapshot"), count))); });
}
