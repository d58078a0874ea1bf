/* A game in C, which the tests build in several ways. With HEAD as 1, 2 or 3 it is a later version. Its
 * argument chooses a bug, and comments mark the lines as in lines.cpp. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <steplog/steplog.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#ifndef HEAD
#define HEAD 0
#endif
#define APART __attribute__((noinline))

typedef struct {
  int32_t x, y, hp;
  float speed;
} Miner;

typedef struct {
  int32_t tick;
  uint8_t dice;
  int32_t gold;
  Miner miners[6];
} Mine;

typedef struct {
  int32_t width;
  int32_t detail;
} Screen;

static Mine mine;
static const char* bug = "";
Screen* screen;
static FILE* script;
static void* fiber_stack;
int income;
int is_live;

static int has(const char* name) { return strcmp(bug, name) == 0; }

/* Like many old games, it takes its numbers from a table with a small index. */
APART int roll(void) { return ++mine.dice * 167 % 251; }

static inline int roll_below(int limit) {
  mine.dice = (uint8_t)(mine.dice * 37 + 11);
  return (mine.dice >> 1) % limit;
}

APART void place(Miner* miner, int x, int y) {
  miner->x = x;
  miner->y = y;
}

APART int turns_left(int facing, int wanted) {
  int difference = wanted - facing;
  return difference > 0; /* at: overflow */
}

APART void strike(Miner* miner) {
  if (HEAD == 2) roll(); /* parts: extra_draw */
  miner->hp -= roll() % 3;
}

APART void rest(Miner* miner, int foes) {
  if (has("limit") && foes > (HEAD == 1 ? 39 : 40)) miner->hp += 9; /* decided: limit */
}

APART void push(Miner* miner, float force) {
  const float kept = miner->speed * (HEAD == 3 ? 0.95F : 0.9F);          /* parts: constant */
  miner->speed = has("fused") ? force * 0.37F + miner->speed : kept + 1; /* at: fused */
}

static void write_journal(void) {
  FILE* journal = fopen("journal.txt", "a");
  if (journal == NULL || fputs("a day\n", journal) < 0 || fclose(journal) != 0) abort();
  mine.gold += screen->detail; /* read: journal */
}

APART void dig(void) { mine.gold += screen->detail; } /* read: fiber */

static void run_in_fiber(void) {
  static ucontext_t fiber, caller;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = fiber_stack, .ss_size = 65536};
  fiber.uc_link = &caller;
  makecontext(&fiber, dig, 0);
  swapcontext(&caller, &fiber);
}

APART void buy(void) { mine.gold += 9; } /* written: shop */

static void update(void) {
  ++mine.tick;
  for (Miner* miner = mine.miners; miner != mine.miners + 6; ++miner) {
    strike(miner);
    rest(miner, mine.tick % 50);
    push(miner, (float)miner->hp / 7);
  }
  if (mine.tick < 40) return;
  if (strstr(bug, "detail")) mine.gold += screen->detail * 3;     /* read: detail */
  if (has("stream")) mine.gold += screen->detail * fgetc(script); /* read: stream */
  if (has("journal")) write_journal();
  if (has("fiber")) run_in_fiber();
  if (has("shop")) mine.gold += income;
  if (has("order")) place(&mine.miners[2], roll(), roll());                   /* at: order */
  if (has("inlined")) place(&mine.miners[2], roll_below(50), roll_below(30)); /* at: inlined */
  if (has("overflow")) mine.gold += turns_left(-2000000000, mine.tick * 5000000) ? 1 : 2;
  if (has("sine")) mine.miners[1].speed = sinf((float)mine.tick); /* at: sine */
}

static const steplog_field miner_fields[] = {STEPLOG_MEMBER(Miner, x, STEPLOG_I32, NULL, 0),
                                             STEPLOG_MEMBER(Miner, y, STEPLOG_I32, NULL, 0),
                                             STEPLOG_MEMBER(Miner, hp, STEPLOG_I32, NULL, 0),
                                             STEPLOG_MEMBER(Miner, speed, STEPLOG_F32, NULL, 0), STEPLOG_END};
static const steplog_field mine_fields[] = {
    STEPLOG_MEMBER(Mine, tick, STEPLOG_I32, NULL, 0), STEPLOG_MEMBER(Mine, dice, STEPLOG_U8, NULL, 0),
    STEPLOG_MEMBER(Mine, gold, STEPLOG_I32, NULL, 0),
    STEPLOG_ARRAY(Mine, miners, STEPLOG_STRUCT, miner_fields, 0), STEPLOG_END};

static void visit_mine(void* data, steplog_visitor* visitor) {
  (void)data;
  int32_t gold = mine.gold; /* A copy has no address that lasts. */
  STEPLOG_VISIT_MEMBER(visitor, &mine, tick);
  STEPLOG_VISIT(visitor, gold);
}

static uint64_t sum_of_mine(void* data) {
  return (uint64_t)((const Mine*)data)->gold * 1000003U + (uint64_t)mine.tick;
}

/* The second argument chooses how the state is described. */
static steplog_value described_as(const char* way) {
  steplog_value state = {.struct_size = sizeof state, .data = &mine};
  if (strcmp(way, "bytes") == 0) {
    state.bytes = sizeof mine;
  } else if (strcmp(way, "checksum") == 0) {
    state.checksum = sum_of_mine;
  } else if (strcmp(way, "visitor") == 0) {
    state.visit = visit_mine;
  } else {
    state.fields = mine_fields;
  }
  return state;
}

int main(int argc, char** argv) {
  is_live = getenv("STEPLOG_RECORD") != NULL;
  const steplog_options options = steplog_options_from_environment("mine", 60, 60);
  uint8_t key = 0;
  const steplog_value input = {.struct_size = sizeof input, .data = &key, .bytes = 1};
  const steplog_value state = described_as(argc > 2 ? argv[2] : "");
  steplog_result result = {.struct_size = sizeof result};
  steplog_session* session = NULL;
  bug = argc > 1 ? argv[1] : "";
  memset(&mine, 0, sizeof mine);
  income = argc > 0 ? 2 : 0; /* It is always 2, but the compiler must not know that. */
  script = fopen("script.txt", "r");
  if (script != NULL) setvbuf(script, NULL, _IONBF, 0);
  fiber_stack = malloc(65536);
  screen = malloc(sizeof *screen);
  if (has("detail_from_file")) {
    if (read(fileno(script), screen, sizeof *screen) < 0) abort();
  } else {
    screen->detail = is_live ? 5 : 2; /* set: detail */
  }

  int failed = steplog_session_create(&options, &session) || steplog_start(session, &state);
  while (!failed && steplog_running(session) && (!is_live || mine.tick < 120)) {
    if (has("shop") && is_live && mine.tick % 50 == 49) buy();
    failed = steplog_begin_step(session, &input, NULL);
    update();
    failed = failed || steplog_end_step(session, &state);
  }
  failed = failed || steplog_finish_with_state(session, &state, &result);
  steplog_session_destroy(session);
  free(screen);
  free(fiber_stack);
  if (script != NULL) fclose(script);
  return failed ? 2 : result.exit_code;
}
