// The run-time switch of the faults that z3_planted.py puts into Z3. It is compiled without edge counters.
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <unistd.h>

static int chosen = -1;
// A file to create once the chosen fault runs.
static const char *reached;

__attribute__((constructor)) static void choose_fault() {
  const char *number = std::getenv("SQUALL_PLANTED");
  if (number && *number) chosen = std::atoi(number);
  reached = std::getenv("SQUALL_PLANTED_REACHED");
}

extern "C" bool planted_fault_is(int number) {
  if (number != chosen) return false;
  if (const char *file = reached) {
    reached = nullptr;
    close(open(file, O_WRONLY | O_CREAT, 0644));
  }
  return true;
}

// As in the built-in Z3, a failed assertion ends the process. It would otherwise prompt on standard input.
extern "C" void __wrap__Z26notify_assertion_violationPKciS0_(const char *file, int line, const char *condition) {
  std::fprintf(stderr, "ASSERTION VIOLATION\nFile: %s\nLine: %d\n%s\n", file, line, condition);
  std::abort();
}
