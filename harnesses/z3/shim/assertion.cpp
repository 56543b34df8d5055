// A failed SASSERT would prompt on standard input, and a failed VERIFY would throw and pass for an API error.
// The linker sends both here first, so that they end the runner like any other assertion.
#include <cstdio>
#include <cstdlib>

extern "C" void __wrap__Z26notify_assertion_violationPKciS0_(const char *file, int line, const char *condition) {
  std::fprintf(stderr, "ASSERTION VIOLATION\nFile: %s\nLine: %d\n%s\n", file, line, condition);
  std::abort();
}
