#include "game.h"

#include <stdlib.h>
#include <string.h>

Thinker thinkers = {&thinkers, &thinkers, NULL};
Room rooms[ROOM_COUNT];
Actor* player;
uint32_t dice, next_id;
int32_t level_time, kills;
int imps_forget;

static int32_t roll(uint32_t sides) {
  dice = dice * 1664525U + 1013904223U;
  return (int32_t)((dice >> 16U) % sides);
}

Thinker* add_thinker(unsigned bytes, void (*think)(Thinker* self)) {
  Thinker* added = calloc(1, bytes);
  if (added == NULL) abort();
  *added = (Thinker){thinkers.previous, &thinkers, think};
  return thinkers.previous = thinkers.previous->next = added;
}

static void free_thinker(Thinker* thinker) {
  thinker->previous->next = thinker->next;
  thinker->next->previous = thinker->previous;
  free(thinker);
}

void remove_all_thinkers(void) {
  while (thinkers.next != &thinkers) free_thinker(thinkers.next);
}

static Actor* spawn(Kind kind, int32_t x, Actor* target) {
  Actor* actor = (Actor*)add_thinker(sizeof(Actor), actor_think);
  *actor = (Actor){actor->thinker, next_id++, kind, x, 1, 30, target};
  return actor;
}

/* The thinker is freed at the end of the tic. */
static void remove_actor(Actor* actor) {
  actor->thinker.think = NULL;
  for (Thinker* each = thinkers.next; each != &thinkers; each = each->next) {
    if (each->think == actor_think && ((Actor*)each)->target == actor) ((Actor*)each)->target = NULL;
  }
}

static void fly(Actor* rocket) {
  rocket->x += rocket->speed;
  for (Thinker* each = thinkers.next; each != &thinkers; each = each->next) {
    Actor* imp = (Actor*)each;
    if (each->think != actor_think || imp->kind != IMP || imp == rocket->target ||
        abs(imp->x - rocket->x) > 4)
      continue;
    imp->target = imps_forget && level_time > 200 ? NULL : rocket->target;
    imp->health -= 10;
    rocket->health = 0;
    return;
  }
  --rocket->health;
}

static void fire(Actor* shooter) { spawn(ROCKET, shooter->x, shooter)->speed = 8 * shooter->speed; }

void actor_think(Thinker* self) {
  Actor* actor = (Actor*)self;
  if (actor->kind == ROCKET) fly(actor);
  if (actor->kind == IMP && actor->target != NULL) {
    actor->speed = actor->target->x < actor->x ? -1 : 1;
    actor->x += actor->speed;
    if (roll(50) == 0) fire(actor);
  }
  if (actor->health > 0) return;
  kills += actor->kind == IMP;
  remove_actor(actor);
}

void door_think(Thinker* self) {
  Door* door = (Door*)self;
  door->room->ceiling = (int16_t)(door->room->ceiling + door->direction);
  door->room->light = (int16_t)(2 * door->room->ceiling);
  if (door->room->ceiling >= 64) door->direction = -2;
  if (door->room->ceiling <= 0) self->think = NULL;
}

void start_level(uint32_t seed) {
  remove_all_thinkers();
  memset(rooms, 0, sizeof rooms);
  level_time = kills = 0;
  next_id = 0;
  dice = seed;
  player = spawn(PLAYER, ROOM_COUNT * ROOM_WIDTH / 2, NULL);
}

void run_tic(const Controls* controls) {
  if (!controls->left != !controls->right) {
    player->speed = controls->left ? -1 : 1;
    player->x += player->speed;
  }
  if (controls->fire && level_time % 8 == 0) fire(player);
  if (level_time % 30 == 0) {
    const int32_t room = roll(ROOM_COUNT);
    spawn(IMP, room * ROOM_WIDTH, player);
    Door* door = (Door*)add_thinker(sizeof(Door), door_think);
    door->room = &rooms[room];
    door->direction = 2;
  }
  for (Thinker* each = thinkers.next; each != &thinkers; each = each->next) {
    if (each->think != NULL) each->think(each);
  }
  for (Thinker* each = thinkers.next; each != &thinkers;) {
    each = each->next;
    if (each->previous->think == NULL) free_thinker(each->previous);
  }
  ++level_time;
}
