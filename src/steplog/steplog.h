/* steplog for C, for engines that are built without exceptions, and for bindings. docs/c-api.md is the guide.
 *
 * A call does what its namesake in C++ does. One that can fail gives a status, and then steplog_message()
 * says why; no exception comes out of any. Text is UTF-8. A struct that begins with `struct_size` may gain
 * members, so set that to its sizeof. */
#ifndef STEPLOG_STEPLOG_H
#define STEPLOG_STEPLOG_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The numbers never change; new ones may be added. */
typedef int32_t steplog_status;
enum {
  STEPLOG_OK = 0,
  STEPLOG_INVALID_RATE = 1,
  STEPLOG_NON_INTEGRAL_CADENCE = 2,
  STEPLOG_MISUSE = 3,
  STEPLOG_INVALID_ARGUMENT = 4,
  STEPLOG_IO = 5,
  STEPLOG_EXISTS = 6,
  STEPLOG_BUSY = 7,
  STEPLOG_DAMAGED = 8,
  STEPLOG_INCOMPLETE = 9,
  STEPLOG_UNSUPPORTED_FORMAT = 10,
  STEPLOG_WRONG_GAME = 11,
  STEPLOG_LAYOUT_CHANGED = 12,
  STEPLOG_NOT_LOADABLE = 13,
  STEPLOG_LIMIT = 14,
  STEPLOG_STALLED = 15,
  /* A stage is given no more steps, as when the stages are being stopped. */
  STEPLOG_STOPPED = -1,
  /* Memory ran out, or a callback threw. */
  STEPLOG_FAILED = -2
};

/* Of this thread's last failure. It lasts until the next. */
const char* steplog_message(void);
const char* steplog_version(void);

/* ---- The clock. These three structs never change. */

typedef struct steplog_clock_config {
  uint32_t steps_per_second, source_frames_per_second, max_catch_up_steps;
} steplog_clock_config;

typedef struct steplog_step {
  uint64_t index, source_frame;
  uint32_t phase, dt_numerator, dt_denominator;
} steplog_step;

typedef struct steplog_plan {
  uint32_t steps;
  uint64_t dropped_steps;
} steplog_plan;

typedef struct steplog_clock steplog_clock;

steplog_status steplog_clock_create(const steplog_clock_config* config, uint64_t first_index,
                                    steplog_clock** clock);
void steplog_clock_destroy(steplog_clock* clock);
steplog_status steplog_clock_offer_elapsed(steplog_clock* clock, uint64_t elapsed_ns, steplog_plan* plan);
steplog_status steplog_clock_next(steplog_clock* clock, steplog_step* step);
steplog_status steplog_clock_command_step(steplog_clock* clock, steplog_step* step);
uint64_t steplog_clock_index(const steplog_clock* clock);
double steplog_clock_blend(const steplog_clock* clock);

/* ---- Describing an input or a state. */

enum {
  STEPLOG_BOOL = 1,
  STEPLOG_U8 = 3,
  STEPLOG_I8 = 4,
  STEPLOG_U16 = 5,
  STEPLOG_I16 = 6,
  STEPLOG_U32 = 7,
  STEPLOG_I32 = 8,
  STEPLOG_U64 = 9,
  STEPLOG_I64 = 10,
  STEPLOG_F32 = 11,
  STEPLOG_F64 = 12,
  /* An array of char, up to its first zero. It cannot be a pointer. */
  STEPLOG_TEXT = 16,
  STEPLOG_STRUCT = 17
};

enum {
  /* Saved and loaded, and left out of the hash. */
  STEPLOG_UNHASHED = 1,
  /* The member points to the elements. */
  STEPLOG_POINTER = 2
};

/* One member of a struct. A table of them ends with one whose `struct_size` is 0. */
typedef struct steplog_field {
  size_t struct_size;
  const char* name;
  uint32_t type, flags;
  /* For STEPLOG_STRUCT, its own table. */
  const struct steplog_field* members;
  /* Where it is, and how large it is, or one of its elements. */
  size_t offset, bytes;
  /* 0 for one value; else how many elements there is room for. */
  size_t count;
  /* For a list, the integer member that says how many of those are in use; else 0. */
  size_t length_offset, length_bytes;
  /* The size of the struct that it is in, which is checked unless it is 0. */
  size_t owner_bytes;
} steplog_field;

/* `members` is NULL unless `type` is STEPLOG_STRUCT. */
/* clang-format off */
#define STEPLOG_MEMBER(Struct, name, type, members, flags) \
  {sizeof(steplog_field), #name, type, flags, members, offsetof(Struct, name), sizeof(((Struct*)0)->name), 0, 0, 0, \
   sizeof(Struct)}
#define STEPLOG_ARRAY(Struct, name, type, members, flags) \
  {sizeof(steplog_field), #name, type, flags, members, offsetof(Struct, name), sizeof(((Struct*)0)->name[0]), \
   sizeof(((Struct*)0)->name) / sizeof(((Struct*)0)->name[0]), 0, 0, sizeof(Struct)}
#define STEPLOG_LIST(Struct, name, type, members, flags, length, room) \
  {sizeof(steplog_field), #name, type, flags, members, offsetof(Struct, name), sizeof(((Struct*)0)->name[0]), \
   room, offsetof(Struct, length), sizeof(((Struct*)0)->length), sizeof(Struct)}
#define STEPLOG_END {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}
/* clang-format on */

typedef struct steplog_writer steplog_writer;
/* For a `save` callback, as often as it likes. */
steplog_status steplog_write(steplog_writer* writer, const void* bytes, size_t count);

/* An input, a captured value or a state. Every callback is given `data`, and must not call the session. */
typedef struct steplog_value {
  size_t struct_size;
  void* data;
  /* Set one of these three: the table of its fields, its size as plain bytes, or for a state, a checksum. */
  const steplog_field* fields;
  size_t bytes;
  uint64_t (*checksum)(void* data);
  /* For a state: not 0 lets steplog write to its fields or bytes, to seek or to start mid-game. */
  uint32_t loadable;
  /* Or the game saves and loads it in a form of its own, which is not hashed. They give 0 for success.
   * What `load` is given comes from a recording, so it must be checked. */
  int (*save)(void* data, steplog_writer* writer);
  int (*load)(void* data, const void* bytes, size_t count);
} steplog_value;

steplog_status steplog_hash_state(const steplog_value* state, uint64_t* hash);

/* ---- The session. */

enum { STEPLOG_DETAIL_HASH = 0, STEPLOG_DETAIL_FIELDS = 1, STEPLOG_DETAIL_FULL = 2 };

/* Each member is the one of steplog::Options. Text may be NULL, and is copied. */
typedef struct steplog_options {
  size_t struct_size;
  const char* game;
  const char* game_version;
  const char* record;
  const char* replay;
  /* Lists that end with NULL. The first two have keys and values in turn. */
  const char* const* tags;
  const char* const* content;
  const char* const* watch;
  uint64_t seed, first_index, max_snapshot_bytes;
  steplog_clock_config clock;
  uint32_t use_environment, overwrite, detail, hash_every, keyframe_every, keep_last_seconds, max_field_paths;
  uint32_t sync_every, max_lead, stall_ms;
  /* What steplog_options_from_environment finds out about the game's build. */
  uint32_t optimized, fast_math, char_is_signed, fuses;
  const char* compiler;
} steplog_options;

/* Gives the defaults to options whose `struct_size` is set. */
steplog_status steplog_default_options(steplog_options* options);

/* It is here so that it is compiled with the game's own flags. */
static inline steplog_options steplog_options_from_environment(const char* game, uint32_t steps_per_second,
                                                               uint32_t source_frames_per_second) {
  const volatile float near_one = 1.000244140625F;
  const volatile float minus_square = -1.00048828125F;
  steplog_options options;
  options.struct_size = sizeof options;
  steplog_default_options(&options);
  options.game = game;
  options.clock.steps_per_second = steps_per_second;
  options.clock.source_frames_per_second = source_frames_per_second;
  options.use_environment = 1;
  options.char_is_signed = (char)-1 < 0;
  options.fuses = near_one * near_one + minus_square != 0;
#if defined(__clang__)
  options.compiler = "clang " __clang_version__;
#elif defined(__GNUC__)
  options.compiler = "gcc " __VERSION__;
#endif
#ifdef __OPTIMIZE__
  options.optimized = 1;
#endif
#ifdef __FAST_MATH__
  options.fast_math = 1;
#endif
  return options;
}

/* Its text lasts until the session gives another result, or is destroyed. */
typedef struct steplog_result {
  size_t struct_size;
  /* As the command line prints it: "match", "diverged". */
  const char* verdict;
  const char* message;
  /* The paths that differ. The list ends with NULL. */
  const char* const* fields;
  uint64_t steps_checked, hashes_checked, step;
  uint32_t has_step;
  int32_t exit_code;
} steplog_result;

typedef struct steplog_session steplog_session;

steplog_status steplog_session_create(const steplog_options* options, steplog_session** session);
/* Without steplog_finish, the log says that it was cut short. */
void steplog_session_destroy(steplog_session* session);

/* These give 0 for a NULL session. */
uint64_t steplog_seed(const steplog_session* session);
int steplog_running(steplog_session* session);
int steplog_replaying(const steplog_session* session);
int steplog_recording(steplog_session* session);
const steplog_clock* steplog_session_clock(const steplog_session* session);

steplog_status steplog_start(steplog_session* session, const steplog_value* state);
steplog_status steplog_offer_elapsed(steplog_session* session, uint64_t elapsed_ns, steplog_plan* plan);
/* A replay replaces the input, whose default is all zeros. `step` may be NULL. */
steplog_status steplog_begin_step(steplog_session* session, const steplog_value* input, steplog_step* step);
steplog_status steplog_end_step(steplog_session* session, const steplog_value* state);
/* A divergence is a result, and no failure of the call. */
steplog_status steplog_finish(steplog_session* session, steplog_result* result);
/* The first failure so far, or "match". */
steplog_status steplog_divergence(steplog_session* session, steplog_result* result);
/* Why the recording stopped, as a status and a message. */
steplog_status steplog_recording_error(steplog_session* session);

/* Calls `read` to fill in the value, unless a replay has it. */
steplog_status steplog_capture(steplog_session* session, const char* name, const steplog_value* value,
                               void (*read)(void* data));
steplog_status steplog_mark(steplog_session* session, const char* name);
steplog_status steplog_save_log(steplog_session* session, const char* path);
steplog_status steplog_rewind(steplog_session* session, uint64_t index, const steplog_value* state);
/* Restores the nearest keyframe. Then run steps while the clock's index is below `index`. */
steplog_status steplog_seek(steplog_session* session, uint64_t index, const steplog_value* state);

typedef void (*steplog_draw)(void* user, uint8_t* rgba, int32_t width, int32_t height, double blend,
                             const char* viewpoint);
steplog_status steplog_on_draw(steplog_session* session, steplog_draw draw, void* user);

/* ---- Stages. A stage belongs to its session, and lasts as long. */

typedef struct steplog_stage steplog_stage;

/* `state` is copied. What it points to must last, and is loaded by a stop and by a restore. */
steplog_status steplog_add_stage(steplog_session* session, const char* name, const steplog_value* state,
                                 steplog_stage** stage);
steplog_status steplog_remove_stage(steplog_session* session, const char* name);
/* The list ends with NULL, and lasts as a result's text does. */
steplog_status steplog_stages_to_load(steplog_session* session, const char* const** names);
steplog_status steplog_start_stages(steplog_session* session);
int steplog_can_begin_step(steplog_session* session);
/* UINT64_MAX waits for all that have begun. */
steplog_status steplog_wait_for_stages(steplog_session* session, uint64_t index);
steplog_status steplog_stop_stages(steplog_session* session, void (*join_threads)(void* user), void* user);
steplog_status steplog_stage_begin_step(steplog_stage* stage, uint64_t index, const steplog_value* input,
                                        steplog_step* step);
steplog_status steplog_stage_end_step(steplog_stage* stage, uint64_t index);
/* Gives `take` the bytes of a snapshot, which last for that call. */
steplog_status steplog_snapshot(steplog_session* session,
                                void (*take)(void* user, const void* bytes, size_t count), void* user);
steplog_status steplog_restore(steplog_session* session, const void* bytes, size_t count);

#ifdef __cplusplus
}
#endif
#endif
