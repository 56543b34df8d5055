// For tests: an IPASIR solver that ignores the formula. ANSWER and VALUE are defined when it is compiled.
const char *ipasir_signature(void) { return "faulty"; }
void *ipasir_init(void) { return "solver"; }
void ipasir_release(void *solver) {}
void ipasir_add(void *solver, int lit) {}
void ipasir_assume(void *solver, int lit) {}
int ipasir_solve(void *solver) { return ANSWER; }
int ipasir_val(void *solver, int lit) { return VALUE; }
int ipasir_failed(void *solver, int lit) { return 0; }
void ipasir_set_terminate(void *solver, void *state, int (*stop)(void *)) {}
