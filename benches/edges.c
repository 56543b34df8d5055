// Linked into Mobical. Each of its processes, as it ends, marks the edges that it ran in the file that $EDGES names.
// Only the library's counters are in this section, so Mobical's own code does not count.
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

extern unsigned char __start_cadical_cntrs[], __stop_cadical_cntrs[];
static unsigned char *seen;

void __sanitizer_cov_8bit_counters_init(void *start, void *stop) {}
void __sanitizer_cov_pcs_init(void *start, void *stop) {}

__attribute__((constructor)) static void map(void) {
  const char *path = getenv("EDGES");
  if (!path) return;
  size_t size = __stop_cadical_cntrs - __start_cadical_cntrs;
  int file = open(path, O_RDWR | O_CREAT, 0644);
  if (file < 0 || ftruncate(file, size)) abort();
  seen = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (seen == MAP_FAILED) abort();
  close(file);
}

__attribute__((destructor)) static void mark(void) {
  unsigned char *restrict marks = seen, *restrict counters = __start_cadical_cntrs;
  for (size_t edge = 0; marks && edge < __stop_cadical_cntrs - __start_cadical_cntrs; edge++) marks[edge] |= counters[edge];
}

// A test that crashes or runs out of time ends by raising its signal again.
int __real_raise(int signal);
int __wrap_raise(int signal) { return mark(), __real_raise(signal); }
