// The least that the tests need: a check that counts, and ends the program when it fails.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "foreknow.h"

static int passed;

#define EXPECT(condition)                                                                                \
  do {                                                                                                   \
    if (!(condition)) {                                                                                  \
      fprintf(stderr, "%s:%d: %s is false; last error: %s\n", __FILE__, __LINE__, #condition, fk_last_error()); \
      exit(1);                                                                                           \
    }                                                                                                    \
  } while (0)
#define OK(call) EXPECT((call) == FK_OK)
#define REFUSED(call, status, words) EXPECT((call) == (status) && strstr(fk_last_error(), words))
#define RUN(test) (test(), passed++)

static inline fk_handle opened(const char *path) {
  fk_handle handle;
  OK(fk_open(path, &handle));
  return handle;
}

static inline uint32_t found(fk_handle handle, int32_t list, const char *name) {
  uint32_t number;
  OK(fk_find(handle, list, name, &number));
  return number;
}

static inline int conclude(void) {
  printf("%d passed\n", passed);
  return 0;
}

// The scenario's draw for one agent in one tick.
static inline uint32_t draw(uint32_t agent, uint32_t tick, double facts[4]) {
  uint32_t x = (agent * 1000003u + tick / 8) * 2654435761u, r = (x ^ x >> 15) * 2246822519u;
  r ^= r >> 13;
  facts[0] = r % 4 == 0, facts[1] = (r >> 2) % 4 == 0, facts[2] = (r >> 4) % 101, facts[3] = (r >> 12) % 4;
  return r;
}

static inline double seconds_of(uint32_t tick) { return (tick % 7 + 1) / 60.0; }

static const uint64_t HASH_START = 0xcbf29ce484222325u;

static inline uint64_t mix(uint64_t hash, uint64_t number) { return (hash ^ number) * 0x100000001b3u; }

static inline uint64_t known_hash(int model) {
  unsigned long long hashes[2] = {0, 0};
  FILE *file = fopen("hash.txt", "r");
  EXPECT(file && fscanf(file, "%llx %llx", &hashes[0], &hashes[1]) == 2 && fclose(file) == 0);
  return hashes[model];
}
