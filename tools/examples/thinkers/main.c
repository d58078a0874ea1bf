/* Records and replays the game in game.h, through a visitor. With no window, it plays itself unless steplog
 * supplies the input. `--bug` plants the game's bug. */

#include <stdio.h>
#include <stdlib.h>
#include <steplog/steplog.h>
#include <string.h>

#include "game.h"

static const steplog_field control_fields[] = {STEPLOG_MEMBER(Controls, left, STEPLOG_BOOL, NULL, 0),
                                               STEPLOG_MEMBER(Controls, right, STEPLOG_BOOL, NULL, 0),
                                               STEPLOG_MEMBER(Controls, fire, STEPLOG_BOOL, NULL, 0),
                                               STEPLOG_END};
static const steplog_field room_fields[] = {STEPLOG_MEMBER(Room, light, STEPLOG_I16, NULL, 0),
                                            STEPLOG_MEMBER(Room, ceiling, STEPLOG_I16, NULL, 0), STEPLOG_END};

static void visit_actor(steplog_visitor* v, Actor* actor) {
  static const char* const kinds[] = {"player", "imp", "rocket"};
  steplog_visit_target(v, actor, "Actor");
  STEPLOG_VISIT_MEMBER(v, actor, id);
  steplog_visit_enum(v, "kind", STEPLOG_TYPE_OF(actor->kind), &actor->kind, kinds, 3);
  STEPLOG_VISIT_MEMBER(v, actor, x);
  STEPLOG_VISIT_MEMBER(v, actor, speed);
  STEPLOG_VISIT_MEMBER(v, actor, health);
  steplog_visit_ref(v, "target", &actor->target, "Actor");
}

/* The function pointer says what sort of thinker it is. When loading, `thinker` is NULL, and is made here. */
static void visit_thinker(steplog_visitor* v, Thinker* thinker) {
  static const char* const sorts[] = {"actor", "door"};
  if (steplog_begin_choice(v, NULL, thinker != NULL && thinker->think == door_think, sorts, 2) == 0) {
    visit_actor(v, (Actor*)(thinker != NULL ? thinker : add_thinker(sizeof(Actor), actor_think)));
  } else {
    Door* door = (Door*)(thinker != NULL ? thinker : add_thinker(sizeof(Door), door_think));
    steplog_visit_ref(v, "room", &door->room, "Room");
    STEPLOG_VISIT_MEMBER(v, door, direction);
  }
  steplog_end(v);
}

static void visit_level(void* data, steplog_visitor* v) {
  (void)data;
  STEPLOG_VISIT(v, level_time);
  STEPLOG_VISIT(v, kills);
  STEPLOG_VISIT(v, dice);
  STEPLOG_VISIT(v, next_id);
  steplog_visit_ref(v, "player", &player, "Actor");

  steplog_begin_list(v, "rooms", ROOM_COUNT);
  steplog_visit_structs(v, room_fields, rooms, ROOM_COUNT, "Room");
  steplog_end(v);

  size_t saved = steplog_begin_list(v, "thinkers", STEPLOG_UNCOUNTED);
  if (steplog_loading(v)) {
    remove_all_thinkers();
    for (; saved > 0; --saved) visit_thinker(v, NULL);
  } else {
    for (Thinker* each = thinkers.next; each != &thinkers; each = each->next) visit_thinker(v, each);
  }
  steplog_end(v);
}

static void require(steplog_status status) {
  if (status == STEPLOG_OK) return;
  fprintf(stderr, "thinkers: %s\n", steplog_message());
  exit(2);
}

int main(int argc, char** argv) {
  imps_forget = argc > 1 && strcmp(argv[1], "--bug") == 0;
  const steplog_options options = steplog_options_from_environment("thinkers", 35, 35);
  steplog_session* session = NULL;
  require(steplog_session_create(&options, &session));

  Controls controls;
  const steplog_value input = {.struct_size = sizeof input, .data = &controls, .fields = control_fields};
  const steplog_value state = {.struct_size = sizeof state, .visit = visit_level, .loadable = 1};
  start_level((uint32_t)steplog_seed(session));
  require(steplog_start(session, &state));
  while (steplog_running(session) && (steplog_replaying(session) || level_time < 600)) {
    controls = (Controls){level_time % 140 < 70, level_time % 140 >= 70, 1};
    require(steplog_begin_step(session, &input, NULL));
    run_tic(&controls);
    require(steplog_end_step(session, &state));
  }

  steplog_result result = {.struct_size = sizeof result};
  require(steplog_finish(session, &result));
  steplog_session_destroy(session);
  remove_all_thinkers();
  return result.exit_code;
}
