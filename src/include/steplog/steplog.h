/* steplog for C, and for bindings. docs/c-api.md is the guide.
 *
 * Each call does what the C++ call of the same name does, and the C++ headers give the details. A call that
 * can fail returns a status, and steplog_message() then says why. No exception comes out of any call. A
 * pointer must not be NULL, and is used only during the call, unless its comment says otherwise. Text is
 * UTF-8. A struct that begins with `struct_size` may gain members in later releases, so always set that to
 * its sizeof. */
#ifndef STEPLOG_STEPLOG_H
#define STEPLOG_STEPLOG_H

/* With STEPLOG_FFI, the preprocessor leaves only declarations. The build makes steplog_ffi.h in that way. */
#ifndef STEPLOG_FFI
#include <stddef.h>
#include <stdint.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* What a call returns. The positive values are those of steplog::Errc. The numbers never change, but new
 * ones may be added. */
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

/* Returns the message of this thread's last failure. The text lasts until the thread's next failure. */
const char* steplog_message(void);
/* Returns the version of the library, such as "2.0.0". The text is never freed. */
const char* steplog_version(void);

/* For a game with pools or an allocator of its own. Call the first just before a block is handed out, and the
 * second as it is taken back. Under `steplog check` they overwrite the block, and otherwise they return at
 * once. */
void steplog_fresh_block(void* block, size_t size);
void steplog_freed_block(void* block, size_t size);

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

/* Makes a clock, which the caller must destroy. Fails with STEPLOG_INVALID_RATE or
 * STEPLOG_NON_INTEGRAL_CADENCE. */
steplog_status steplog_clock_create(const steplog_clock_config* config, uint64_t first_index,
                                    steplog_clock** clock);
/* Frees a clock. It accepts NULL. */
void steplog_clock_destroy(steplog_clock* clock);
/* Adds elapsed time, and plans the steps that are due. Fails with STEPLOG_MISUSE if some planned steps were
 * not taken. */
steplog_status steplog_clock_offer_elapsed(steplog_clock* clock, uint64_t elapsed_ns, steplog_plan* plan);
/* Takes one planned step. Fails with STEPLOG_MISUSE if none is planned. */
steplog_status steplog_clock_next(steplog_clock* clock, steplog_step* step);
/* Takes a step without waiting for time to pass. Fails with STEPLOG_MISUSE if some planned steps were not
 * taken. */
steplog_status steplog_clock_command_step(steplog_clock* clock, steplog_step* step);
/* Returns the index of the next step. */
uint64_t steplog_clock_index(const steplog_clock* clock);
/* Returns the leftover time as a fraction of a step, in [0, 1). */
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
  /* For STEPLOG_STRUCT, the table of that struct's members. */
  const struct steplog_field* members;
  /* The member's offset in its struct, and the size of the member or of one of its elements. */
  size_t offset, bytes;
  /* How many elements there is room for, or 0 if the member is a single value. */
  size_t count;
  /* For a list, the offset and size of the integer member that says how many elements are in use. Otherwise
   * both are 0. */
  size_t length_offset, length_bytes;
  /* The size of the struct that the member is in. The member is checked against it unless it is 0. */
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
/* Appends bytes to a saved state. A `save` callback may call it any number of times, with the writer that it
 * was given. */
steplog_status steplog_write(steplog_writer* writer, const void* bytes, size_t count);

typedef struct steplog_visitor steplog_visitor;

/* An input, a captured value or a state. Every callback is given `data`, and must not call the session. */
typedef struct steplog_value {
  size_t struct_size;
  void* data;
  /* Set one of these three, or else `visit`: the table of its fields, its size as plain bytes, or for a
   * state, a checksum. */
  const steplog_field* fields;
  size_t bytes;
  uint64_t (*checksum)(void* data);
  /* For a state: if this is not 0, steplog may write to its fields or bytes, or have `visit` load it, to seek
   * or to start mid-game. */
  uint32_t loadable;
  /* Instead, the game can save and load the state in a format of its own, which is not hashed. Both return 0
   * for success. If `save` returns anything else, as it may in a menu, the recording goes on and the keyframe
   * is taken at the first step for which it succeeds. The `save` of a stage must always succeed. The bytes
   * that `load` is given come from a recording, so it must check them. */
  int (*save)(void* data, steplog_writer* writer);
  int (*load)(void* data, const void* bytes, size_t count);
  /* For a state: a function that walks it with the calls below. `data` may be NULL if the state is in
   * globals. */
  void (*visit)(void* data, steplog_visitor* visitor);
} steplog_value;

/* Stores the hash that a log would hold for `state`. Like every call that takes a steplog_value, it fails
 * with STEPLOG_INVALID_ARGUMENT if the description makes no sense. */
steplog_status steplog_hash_state(const steplog_value* state, uint64_t* hash);

/* ---- Visiting a state. One function hashes, saves and loads the live state, with no copy. docs/state.md has
 * recipes for linked lists, unions and more.
 *
 * `visit` may be called several times a step, and must change nothing unless steplog_loading is true. What is
 * loaded comes from a recording, so check any number that is used as an index or a size.
 *
 * `visit` begins inside the state's own object. Each steplog_begin_ call needs a steplog_end. Inside a list
 * or a map, each value is the next element, and its name is ignored and may be NULL. After an error the calls
 * do nothing, and the error is reported once `visit` has returned. */

/* Returns whether the saved values are being written into the game. */
int steplog_loading(steplog_visitor* visitor);

/* Visits a number whose `type` is one of STEPLOG_BOOL to STEPLOG_F64. */
void steplog_visit_number(steplog_visitor* visitor, const char* name, uint32_t type, void* number);
/* Visits an integer whose values from 0 up have the `count` names in `names`. */
void steplog_visit_enum(steplog_visitor* visitor, const char* name, uint32_t type, void* number,
                        const char* const* names, size_t count);
/* These two visit numbers or bytes whose count never changes. */
void steplog_visit_array(steplog_visitor* visitor, const char* name, uint32_t type, void* first,
                         size_t count);
void steplog_visit_bytes(steplog_visitor* visitor, const char* name, void* block, size_t size);
/* Visits the text in an array of `room` chars, up to its first zero. */
void steplog_visit_text(steplog_visitor* visitor, const char* name, char* letters, size_t room);
/* Visits a text of any length. NULL counts as empty. When loading, it returns the saved text, which lasts
 * until the next call, and the game must copy it. */
const char* steplog_visit_string(steplog_visitor* visitor, const char* name, const char* text);
/* Visits the members that a table describes, as members of the open object. */
void steplog_visit_fields(steplog_visitor* visitor, void* object, const steplog_field* fields);

/* Visits a pointer to another part of the state. `pointer` is the address of that pointer. It is hashed as
 * the identity of its target, and is never followed. The target must be visited too, before or after, under
 * the same `kind`, which is any text such as the name of its struct. Any other pointer counts as "outside the
 * state", and is loaded as NULL. Loading sets the pointer only after `visit` has returned. */
void steplog_visit_ref(steplog_visitor* visitor, const char* name, void* pointer, const char* kind);
/* Says that the open object lies at `object`, so that a pointer of this `kind` can point to it. */
void steplog_visit_target(steplog_visitor* visitor, const void* object, const char* kind);

/* Opens an object. Returns 0 if its members are not wanted, as after an error. They may then be left out, and
 * a visit that recurses must leave them out. */
int steplog_begin_object(steplog_visitor* visitor, const char* name);

/* The count of a list whose length is not known until it has been walked. */
#define STEPLOG_UNCOUNTED ((size_t)-1)
/* Opens a list. When loading, it returns how many elements were saved, and the game must make and visit
 * exactly those. Otherwise it returns `count`, or 0 for STEPLOG_UNCOUNTED. */
size_t steplog_begin_list(steplog_visitor* visitor, const char* name, size_t count);
/* These two visit `count` elements of the open list that lie side by side. If they are all of them, this is
 * many times faster than a call for each. `kind` makes each struct a target for pointers, and may be NULL. */
void steplog_visit_numbers(steplog_visitor* visitor, uint32_t type, void* first, size_t count);
void steplog_visit_structs(steplog_visitor* visitor, const steplog_field* fields, void* first, size_t count,
                           const char* kind);
/* Opens a map, in the same way as a list. Visit a key and its value in turn. The order of the entries is
 * hashed, so it must not depend on addresses. */
size_t steplog_begin_map(steplog_visitor* visitor, const char* name, size_t count);
/* Opens a map of entities, whose keys are their ids. Reports name them as in `units[#17].hp`. */
size_t steplog_begin_keyed(steplog_visitor* visitor, const char* name, size_t count);

/* Opens an object that is case number `index` of the `count` in `names`, as for a union or a function
 * pointer. It returns the saved case when loading, which is always below `count`, and otherwise `index`. If
 * `names` is NULL, a case is called by its number. */
size_t steplog_begin_choice(steplog_visitor* visitor, const char* name, size_t index,
                            const char* const* names, size_t count);
/* Visits a value that may be absent. It returns whether the saved one was there when loading, and otherwise
 * `is_present`. If that is true, visit the value next, under any name. It needs no steplog_end. */
int steplog_visit_optional(steplog_visitor* visitor, const char* name, int is_present);
/* The members from here to the matching steplog_end are saved and loaded, but not hashed. Returns 0 if they
 * are not wanted now. */
int steplog_begin_unhashed(steplog_visitor* visitor);
/* Closes what was opened last. */
void steplog_end(steplog_visitor* visitor);

/* Makes the visit fail with this message, as for a loaded number that makes no sense. */
void steplog_visit_fail(steplog_visitor* visitor, const char* problem);

/* The type of a number or an enum, from STEPLOG_BOOL to STEPLOG_F64. A plain char counts as unsigned, as on
 * some CPUs it is. In C this needs C11, GCC or Clang. */
/* clang-format off */
#define STEPLOG_DETAIL_INTEGER(bytes, is_signed) \
  (((bytes) == 1 ? STEPLOG_U8 : (bytes) == 2 ? STEPLOG_U16 : (bytes) == 4 ? STEPLOG_U32 : STEPLOG_U64) + (is_signed))
#if defined(__cplusplus)
#define STEPLOG_TYPE_OF(number) (::steplog_detail_type_of<decltype(number)>::value)
#else
#if defined(__GNUC__)
#define STEPLOG_DETAIL_GENERIC __extension__ _Generic
#else
#define STEPLOG_DETAIL_GENERIC _Generic
#endif
#define STEPLOG_TYPE_OF(number) ((uint32_t)(STEPLOG_DETAIL_GENERIC((number), \
  _Bool: STEPLOG_BOOL, float: STEPLOG_F32, double: STEPLOG_F64, char: STEPLOG_U8, \
  signed char: STEPLOG_I8, short: STEPLOG_I16, int: STEPLOG_DETAIL_INTEGER(sizeof(int), 1), \
  long: STEPLOG_DETAIL_INTEGER(sizeof(long), 1), long long: STEPLOG_I64, \
  unsigned char: STEPLOG_U8, unsigned short: STEPLOG_U16, unsigned: STEPLOG_DETAIL_INTEGER(sizeof(int), 0), \
  unsigned long: STEPLOG_DETAIL_INTEGER(sizeof(long), 0), unsigned long long: STEPLOG_U64)))
#endif

/* These visit a number of any type: a variable under its own name, and a member of the struct at `owner`. */
#define STEPLOG_VISIT(visitor, variable) \
  steplog_visit_number(visitor, #variable, STEPLOG_TYPE_OF(variable), &(variable))
#define STEPLOG_VISIT_MEMBER(visitor, owner, member) \
  steplog_visit_number(visitor, #member, STEPLOG_TYPE_OF((owner)->member), &(owner)->member)
/* clang-format on */

/* ---- The session. */

enum { STEPLOG_DETAIL_HASH = 0, STEPLOG_DETAIL_FIELDS = 1, STEPLOG_DETAIL_FULL = 2 };

/* Each member means what the one of the same name in steplog::Options does. Text and lists may be NULL,
 * except for `game`, and are copied. */
typedef struct steplog_options {
  size_t struct_size;
  const char* game;
  const char* game_version;
  const char* record;
  const char* replay;
  /* Lists that end with NULL. `tags` and `content` hold keys and values in turn. */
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
  /* A list that ends with NULL. */
  const char* const* files;
  uint32_t note_changes, note_environment, recent_steps;
} steplog_options;

/* Fills in the default options. Set `struct_size` first. */
steplog_status steplog_default_options(steplog_options* options);

/* Fills in options that let the environment, and so the steplog command, choose whether to record or to
 * replay. Set `struct_size` first. `game` must last until the session is created. This is for an FFI; C has
 * the next one. */
steplog_status steplog_environment_options(steplog_options* options, const char* game,
                                           uint32_t steps_per_second, uint32_t source_frames_per_second);

#ifndef STEPLOG_FFI
/* Returns the same options. This function is inline so that it is compiled with the game's own flags, and can
 * report on them. */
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
#elif defined(_MSC_FULL_VER)
  options.compiler = "msvc " _CRT_STRINGIZE(_MSC_FULL_VER);
#endif
#if defined(__OPTIMIZE__) || (defined(_MSC_VER) && !defined(__clang__) && !defined(_DEBUG))
  options.optimized = 1;
#endif
#if defined(__FAST_MATH__) || defined(_M_FP_FAST)
  options.fast_math = 1;
#endif
  return options;
}
#endif

/* How a session came out. Set `struct_size` before passing it. Its text belongs to the session, and lasts
 * until the session gives another result or list, or is destroyed. */
typedef struct steplog_result {
  size_t struct_size;
  /* The verdict as the command prints it, such as "match" or "diverged". */
  const char* verdict;
  const char* message;
  /* The paths that differ. The list ends with NULL. */
  const char* const* fields;
  uint64_t steps_checked, hashes_checked, step;
  /* 0 if no step is at fault, and `step` then means nothing. */
  uint32_t has_step;
  int32_t exit_code;
} steplog_result;

typedef struct steplog_session steplog_session;

/* Makes a session and opens its logs. The caller must destroy it. On failure, `*session` is NULL. */
steplog_status steplog_session_create(const steplog_options* options, steplog_session** session);
/* Frees a session and its stages. It accepts NULL. Without steplog_finish, the log says that it was cut
 * short. */
void steplog_session_destroy(steplog_session* session);

/* Returns the number to seed the game with. This call and the next five return 0 for a NULL session. */
uint64_t steplog_seed(const steplog_session* session);
/* Returns the value of a tag, such as the level to set up, or NULL if the run has no such tag. In a replay
 * the tags are the log's. The text lasts as long as the session. */
const char* steplog_tag(const steplog_session* session, const char* key);
/* Returns whether the game should run another step. */
int steplog_running(steplog_session* session);
/* Returns whether the inputs come from a log, a script or the steplog command. */
int steplog_replaying(const steplog_session* session);
/* Returns whether a log is being written. */
int steplog_recording(steplog_session* session);
/* Returns the session's clock, which lasts as long as the session. */
const steplog_clock* steplog_session_clock(const steplog_session* session);

/* Logs or checks the state before the first step. A replay that starts mid-game loads the state first, which
 * must then be `loadable` or have a `load`. */
steplog_status steplog_start(steplog_session* session, const steplog_value* state);
/* Takes the nanoseconds since the last call, and says in `plan` how many steps to run now. */
steplog_status steplog_offer_elapsed(steplog_session* session, uint64_t elapsed_ns, steplog_plan* plan);
/* Begins a step, and logs the input. A replay overwrites the input instead; its default is all zeros. `step`
 * may be NULL. */
steplog_status steplog_begin_step(steplog_session* session, const steplog_value* input, steplog_step* step);
/* Does the same, and has the log note if `state` is not as the last step left it, or if the input has changed
 * by steplog_end_step. `state` must be described as it is for that call, and the data and the tables of both
 * must last until then. */
steplog_status steplog_begin_step_with_state(steplog_session* session, const steplog_value* input,
                                             const steplog_value* state, steplog_step* step);
/* Ends the step, and logs or checks the hash of the state. */
steplog_status steplog_end_step(steplog_session* session, const steplog_value* state);
/* Ends the log, and fills in the verdict. A divergence shows in `result`; the call still returns
 * STEPLOG_OK. */
steplog_status steplog_finish(steplog_session* session, steplog_result* result);
/* Does the same, and logs the hash of `state` for the last step if `hash_every` left that step without one.
 */
steplog_status steplog_finish_with_state(steplog_session* session, const steplog_value* state,
                                         steplog_result* result);
/* Fills in the first failure so far, or "match" if there is none. */
steplog_status steplog_divergence(steplog_session* session, steplog_result* result);
/* Returns why the recording stopped, or STEPLOG_OK if it has not. */
steplog_status steplog_recording_error(steplog_session* session);

/* Lets a value from outside into the simulation. It calls `read` with the value's `data` and logs the
 * result, or in a replay loads the logged value instead. */
steplog_status steplog_capture(steplog_session* session, const char* name, const steplog_value* value,
                               void (*read)(void* data));
/* Gives this moment a name in the log. */
steplog_status steplog_mark(steplog_session* session, const char* name);
/* While `can_save` is 0, no state is saved, and a keyframe that falls due waits. */
steplog_status steplog_set_can_save(steplog_session* session, int can_save);
/* Writes the steps so far as a complete log at `path`, and goes on recording. Fails with STEPLOG_EXISTS if
 * that file is not empty. */
steplog_status steplog_save_log(steplog_session* session, const char* path);
/* Takes back step `index` and all after it. The game must already have restored the state to what it was
 * before that step. */
steplog_status steplog_rewind(steplog_session* session, uint64_t index, const steplog_value* state);
/* In a replay, loads the nearest saved state up to step `index`. The game must then run steps while the
 * clock's index is below `index`. */
steplog_status steplog_seek(steplog_session* session, uint64_t index, const steplog_value* state);

/* Draws the game on `rgba`, which has four bytes a pixel and its top row first. The pointers last only for
 * the call. */
typedef void (*steplog_draw)(void* user, uint8_t* rgba, int32_t width, int32_t height, double blend,
                             const char* viewpoint);
/* Lets the steplog command draw the game. `draw` is called from inside steplog_begin_step, so `user` must
 * last until the last step has begun. */
steplog_status steplog_on_draw(steplog_session* session, steplog_draw draw, void* user);

/* ---- Stages. A stage belongs to its session, and lasts as long. */

typedef struct steplog_stage steplog_stage;

/* Adds a stage. The description in `state` is copied, but its data and its tables must last as long as the
 * stage is in use. Stopping the stages and restoring a snapshot write to that data. */
steplog_status steplog_add_stage(steplog_session* session, const char* name, const steplog_value* state,
                                 steplog_stage** stage);
/* Removes a stage. Fails with STEPLOG_MISUSE while steps are in flight. */
steplog_status steplog_remove_stage(steplog_session* session, const char* name);
/* Lists the stages that a replay needs if it starts mid-game. The list ends with NULL, and lasts as long as
 * a result's text does. */
steplog_status steplog_stages_to_load(steplog_session* session, const char* const** names);
/* Does what steplog_start does, for the states of all stages. */
steplog_status steplog_start_stages(steplog_session* session);
/* Returns whether the session is running and steplog_begin_step would not wait. */
int steplog_can_begin_step(steplog_session* session);
/* Waits until the steps before `index` are complete. UINT64_MAX waits for all that have begun. Fails with
 * STEPLOG_STALLED if no stage moves. */
steplog_status steplog_wait_for_stages(steplog_session* session, uint64_t index);
/* Discards the steps in flight. It calls `join_threads`, which may be NULL, to wait until no thread uses a
 * stage. */
steplog_status steplog_stop_stages(steplog_session* session, void (*join_threads)(void* user), void* user);
/* Waits until the session has begun step `index`, and copies that step's input. Returns STEPLOG_STOPPED if
 * there will be no such step. `step` may be NULL. */
steplog_status steplog_stage_begin_step(steplog_stage* stage, uint64_t index, const steplog_value* input,
                                        steplog_step* step);
/* Has the log note changes between this stage's steps, if every stage asks for that. From now on
 * steplog_stage_begin_step reads the stage's state too, and its input must last until the step is ended. */
steplog_status steplog_stage_note_changes(steplog_stage* stage);
/* Copies the stage's state as its result for step `index`. Fails with STEPLOG_MISUSE unless that is the
 * stage's next step. */
steplog_status steplog_stage_end_step(steplog_stage* stage, uint64_t index);
/* Passes a snapshot of all stages to `take`. The bytes last only for that call. */
steplog_status steplog_snapshot(steplog_session* session,
                                void (*take)(void* user, const void* bytes, size_t count), void* user);
/* Loads the bytes of a snapshot into the stages. Fails with STEPLOG_DAMAGED if they are not a whole
 * snapshot. */
steplog_status steplog_restore(steplog_session* session, const void* bytes, size_t count);

#ifdef __cplusplus
}

extern "C++" {
#include <type_traits>

template <class T, bool is_enum = std::is_enum<T>::value>
struct steplog_detail_type_of
    : std::integral_constant<uint32_t,
                             std::is_same<T, bool>::value    ? +STEPLOG_BOOL
                             : std::is_same<T, float>::value ? +STEPLOG_F32
                             : std::is_same<T, double>::value
                                 ? +STEPLOG_F64
                                 : STEPLOG_DETAIL_INTEGER(sizeof(T), std::is_signed<T>::value &&
                                                                         !(std::is_same<T, char>::value))> {
  static_assert(std::is_arithmetic<T>::value && sizeof(T) <= 8, "steplog: this is no number");
};
template <class T>
struct steplog_detail_type_of<T, true> : steplog_detail_type_of<typename std::underlying_type<T>::type> {};
template <class T>
struct steplog_detail_type_of<T&, false> : steplog_detail_type_of<T> {};
}
#endif
#endif
