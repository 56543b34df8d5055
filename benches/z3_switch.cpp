// The run-time switch of the faults that z3_planted.py puts into Z3, and gate_solvers.py into CaDiCaL and Bitwuzla.
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <sys/mman.h>

// Two bytes for each fault: whether it is on, and whether it has run while it was.
constexpr int MOST_FAULTS = 2048;
static char own_switches[2 * MOST_FAULTS];
static volatile char *switches = own_switches;

// $SQUALL_PLANTED lists the faults that are on. $SQUALL_PLANTED_SWITCHES names a file of switches instead, which the
// benchmark changes while a campaign runs.
__attribute__((constructor)) static void choose_faults() {
  if (const char *file = std::getenv("SQUALL_PLANTED_SWITCHES")) {
    void *shared = mmap(nullptr, sizeof own_switches, PROT_READ | PROT_WRITE, MAP_SHARED, open(file, O_RDWR), 0);
    if (shared == MAP_FAILED) std::abort();
    switches = static_cast<char *>(shared);
  }
  char *rest = std::getenv("SQUALL_PLANTED");
  while (rest && *rest) {
    char *start = rest;
    unsigned long number = std::strtoul(start, &rest, 10);
    if (rest == start || number >= MOST_FAULTS) std::abort();
    switches[2 * number] = 1;
  }
}

// An edge counter here would tell the fuzzer when it has reached a fault.
extern "C" __attribute__((no_sanitize("coverage"))) bool planted_fault_is(int number) {
  if (!switches[2 * number]) return false;
  switches[2 * number + 1] = 1;
  return true;
}

// As in the built-in Z3, a failed assertion ends the process. It would otherwise prompt on standard input.
extern "C" void __wrap__Z26notify_assertion_violationPKciS0_(const char *file, int line, const char *condition) {
  std::fprintf(stderr, "ASSERTION VIOLATION\nFile: %s\nLine: %d\n%s\n", file, line, condition);
  std::abort();
}
