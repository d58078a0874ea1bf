/* A game in the style of the nineties, which knows nothing of steplog. Its state is in globals, and in a
 * linked ring of thinkers that have function pointers and point to one another. */
#ifndef THINKERS_GAME_H
#define THINKERS_GAME_H

#include <stdint.h>

enum { ROOM_COUNT = 8, ROOM_WIDTH = 100 };

typedef struct Controls {
  uint8_t left, right, fire;
} Controls;

typedef struct Thinker {
  struct Thinker *previous, *next;
  void (*think)(struct Thinker* self);
} Thinker;

typedef struct Room {
  int16_t light, ceiling;
} Room;

typedef enum Kind { PLAYER, IMP, ROCKET } Kind;

typedef struct Actor {
  Thinker thinker;
  uint32_t id;
  Kind kind;
  int32_t x, speed, health;
  /* What an imp hunts, or who fired a rocket. */
  struct Actor* target;
} Actor;

typedef struct Door {
  Thinker thinker;
  Room* room;
  int32_t direction;
} Door;

/* The head of the ring, which is no thinker itself. */
extern Thinker thinkers;
extern Room rooms[ROOM_COUNT];
extern Actor* player;
extern uint32_t dice, next_id;
extern int32_t level_time, kills;
/* A planted bug: after step 200, an imp that is hit does not turn on the shooter, but forgets its target. */
extern int imps_forget;

void actor_think(Thinker* self);
void door_think(Thinker* self);

/* Adds a thinker of so many bytes, which are zero, to the end of the ring. */
Thinker* add_thinker(unsigned bytes, void (*think)(Thinker* self));
void remove_all_thinkers(void);

void start_level(uint32_t seed);
void run_tic(const Controls* controls);

#endif
