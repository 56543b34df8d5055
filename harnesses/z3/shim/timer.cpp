// Some of Z3's default tactics give a part of themselves a few seconds, on a timer thread. Under a work limit that
// time never runs out, and handing over to the thread and back costs more than a small check. The linker sends the
// timer's constructor here.
extern "C" {
bool squall_z3_timers = true;

void __real__ZN12scoped_timerC1EjP13event_handler(void *timer, unsigned milliseconds, void *handler);

void __wrap__ZN12scoped_timerC1EjP13event_handler(void *timer, unsigned milliseconds, void *handler) {
  __real__ZN12scoped_timerC1EjP13event_handler(timer, squall_z3_timers ? milliseconds : 0, handler);
}
}
