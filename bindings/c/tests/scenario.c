// The scenario that every binding plays. It prints the seconds that each straight one took, for `bench`.

#include <time.h>

#include "testing.h"

enum { AGENTS = 1000, TICKS = 1000 };

static uint8_t saved[1 << 16];
static size_t length;

static uint64_t play(fk_handle tree, uint32_t agents, int moves) {
  static double columns[4][AGENTS];
  static fk_report reports[AGENTS];
  const char *names[4] = {"sees_enemy", "heard_noise", "health", "distance"};
  uint32_t keys[4], actions;
  uint64_t hash = HASH_START;
  fk_handle guards;
  OK(fk_agents_new(tree, agents, 7, &guards));
  OK(fk_count(guards, FK_ACTIONS, &actions));
  for (int fact = 0; fact < 4; fact++) OK(fk_find(guards, FK_KEYS, names[fact], &keys[fact]));
  for (uint32_t tick = 0; tick < TICKS; tick++) {
    for (uint32_t agent = 0; agent < agents; agent++) {
      double facts[4];
      uint32_t r = draw(agent, tick, facts);
      for (int fact = 0; fact < 4; fact++) columns[fact][agent] = facts[fact];
      reports[agent] = (fk_report){agent, (r + tick) % actions, FK_ANY, (r >> 20) % 4 != 0};
    }
    for (int fact = 0; fact < 4; fact++) OK(fk_agents_set_all(guards, keys[fact], columns[fact], agents));
    OK(fk_agents_finish(guards, reports, agents));
    if (moves && tick == TICKS / 2) {
      OK(fk_agents_snapshot(guards, saved, sizeof saved, &length));
      OK(fk_free(guards));
      OK(fk_agents_new(tree, 0, 0, &guards));
      OK(fk_agents_restore(guards, saved, length));
    }
    fk_commands commands;
    OK(fk_agents_set_dt(guards, FK_ANY, seconds_of(tick)));
    OK(fk_agents_tick(guards, FK_ANY, &commands));
    for (const fk_command *each = commands.items; each < commands.items + commands.count; each++) {
      hash = mix(mix(mix(hash, each->agent), each->action), each->kind);
    }
  }
  OK(fk_agents_snapshot(guards, saved, sizeof saved, &length));
  OK(fk_free(guards));
  for (size_t at = 0; at < length; at++) hash = mix(hash, saved[at]);
  return hash;
}

static void play_both_ways(int model, const char *file, uint32_t agents) {
  fk_handle tree;
  OK(fk_open(file, &tree));
  for (int moves = 0; moves < 2; moves++, passed++) {
    struct timespec start, end;
    timespec_get(&start, TIME_UTC);
    uint64_t hash = play(tree, agents, moves);
    timespec_get(&end, TIME_UTC);
    if (!moves) printf("%016llx in %.4f s\n", (unsigned long long)hash, (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9);
    EXPECT(hash == known_hash(model));
  }
  OK(fk_free(tree));
}

int main(void) {
  play_both_ways(0, "guard.fkb", AGENTS);
  play_both_ways(1, "warden.fkb", 100);
  return conclude();
}
