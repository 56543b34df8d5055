/* A small library for the tests of the foreign function layer. It keeps a sum, and can be built with a fault. */
#include <stdio.h>
#include <stdlib.h>

struct demo {
  int sum;
  const char *error;
  char printed[64];
  struct demo *parts[2];
};

struct demo *demo_new(void) { return calloc(1, sizeof(struct demo)); }

const char *demo_error(struct demo *d) {
  const char *error = d->error;
  d->error = NULL;
  return error;
}

void demo_add(struct demo *d, unsigned sign, unsigned count, const int *numbers) {
  for (unsigned i = 0; i < count; i++) {
#ifdef FAULTY
    if (numbers[i] == 13) abort();
    if (numbers[i] == 9) d->error = "no nines";
    if (numbers[i] == 7) d->sum++;
#endif
    d->sum += sign ? -numbers[i] : numbers[i];
  }
}

int demo_is_positive(struct demo *d) { return d->sum > 0; }

const char *demo_print(struct demo *d, const char *label) {
  snprintf(d->printed, sizeof d->printed, "%s%d", label, d->sum);
  return d->printed;
}

struct demo **demo_parts(struct demo *d, size_t *count) {
  d->parts[0] = demo_new();
  d->parts[1] = d;
  *count = 2;
  return d->parts;
}
