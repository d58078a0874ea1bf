/* A game in C: catch the falling drops. With no window, it plays itself unless steplog supplies the input.
 * `--bug` makes a drop fall too fast at step 100. */

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <steplog/steplog.h>
#include <string.h>

enum { MAX_DROPS = 32 };

typedef struct Input {
  bool left, right;
} Input;

typedef struct Drop {
  int32_t x, y;
} Drop;

typedef struct World {
  uint32_t dice;
  int32_t bucket, score;
  uint32_t drop_count;
  Drop drops[MAX_DROPS];
} World;

static const steplog_field input_fields[] = {STEPLOG_MEMBER(Input, left, STEPLOG_BOOL, NULL, 0),
                                             STEPLOG_MEMBER(Input, right, STEPLOG_BOOL, NULL, 0),
                                             STEPLOG_END};
static const steplog_field drop_fields[] = {STEPLOG_MEMBER(Drop, x, STEPLOG_I32, NULL, 0),
                                            STEPLOG_MEMBER(Drop, y, STEPLOG_I32, NULL, 0), STEPLOG_END};
static const steplog_field world_fields[] = {
    STEPLOG_MEMBER(World, dice, STEPLOG_U32, NULL, 0), STEPLOG_MEMBER(World, bucket, STEPLOG_I32, NULL, 0),
    STEPLOG_MEMBER(World, score, STEPLOG_I32, NULL, 0),
    STEPLOG_LIST(World, drops, STEPLOG_STRUCT, drop_fields, 0, drop_count, MAX_DROPS), STEPLOG_END};

static void update(World* world, uint64_t step, const Input* input) {
  world->bucket += input->right - input->left;
  if (step % 4 == 0) {
    world->dice = world->dice * 1664525U + 1013904223U;
    world->drops[world->drop_count++] = (Drop){(int32_t)(world->dice >> 27U) - 16, 60};
  }
  uint32_t kept = 0;
  for (uint32_t i = 0; i < world->drop_count; ++i) {
    Drop drop = world->drops[i];
    if (--drop.y > 0) world->drops[kept++] = drop;
    if (drop.y <= 0 && abs(drop.x - world->bucket) < 4) ++world->score;
  }
  world->drop_count = kept;
}

static void check(steplog_status status) {
  if (status == STEPLOG_OK) return;
  fprintf(stderr, "drops: %s\n", steplog_message());
  exit(2);
}

int main(int argc, char** argv) {
  const bool has_bug = argc > 1 && strcmp(argv[1], "--bug") == 0;
  steplog_options options = steplog_options_from_environment("drops", 60, 60);
  steplog_session* session = NULL;
  check(steplog_session_create(&options, &session));

  World world = {.dice = (uint32_t)steplog_seed(session)};
  Input input;
  const steplog_value state = {
      .struct_size = sizeof state, .data = &world, .fields = world_fields, .loadable = 1};
  const steplog_value hands = {.struct_size = sizeof hands, .data = &input, .fields = input_fields};
  check(steplog_start(session, &state));
  for (int played = 0; steplog_running(session) && (steplog_replaying(session) || played++ < 600);) {
    input = (Input){world.drops[0].x < world.bucket, world.bucket < world.drops[0].x};
    steplog_step step;
    check(steplog_begin_step_with_state(session, &hands, &state, &step));
    update(&world, step.index, &input);
    if (has_bug && step.index == 100) --world.drops[2].y;
    check(steplog_end_step(session, &state));
  }

  steplog_result result = {.struct_size = sizeof result};
  check(steplog_finish(session, &result));
  steplog_session_destroy(session);
  return result.exit_code;
}
