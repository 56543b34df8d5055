// Linked into a peer's solver. Each of its processes, as it ends, marks the edges that it ran in the file that $EDGES names.
// START and STOP are the ends of the section that holds only the library's counters, so the program's own code does not count.
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

extern unsigned char START[], STOP[];
static unsigned char *seen;

void __sanitizer_cov_8bit_counters_init(void *start, void *stop) {}
void __sanitizer_cov_pcs_init(void *start, void *stop) {}

__attribute__((destructor)) static void mark(void) {
  unsigned char *restrict marks = seen, *restrict counters = START;
  for (size_t edge = 0; marks && edge < STOP - START; edge++) marks[edge] |= counters[edge];
}

// A test of Mobical's that crashes or runs out of time ends by raising its signal again.
int __real_raise(int signal);
int __wrap_raise(int signal) { return mark(), __real_raise(signal); }

// Z3 leaves this way at its time limit.
void __real__Exit(int status);
void __wrap__Exit(int status) { mark(), __real__Exit(status); }

static void crash(int number) { signal(number, SIG_DFL), __wrap_raise(number); }

static void record(const char *path) {
  size_t size = STOP - START;
  int file = open(path, O_RDWR | O_CREAT, 0644);
  if (file < 0 || ftruncate(file, size)) abort();
  seen = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (seen == MAP_FAILED) abort();
  close(file);
  // As in Squall, what static constructors ran belongs to no test.
  memset(START, 0, size);
  signal(SIGSEGV, crash), signal(SIGABRT, crash), signal(SIGFPE, crash), signal(SIGILL, crash);
}

int __real_main(int count, char **words);
int __wrap_main(int count, char **words) {
  const char *path = getenv("EDGES");
  if (path) record(path);
  return __real_main(count, words);
}
