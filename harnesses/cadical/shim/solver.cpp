#include "cadical.hpp"

extern "C" const char *squall_cadical_version() { return CaDiCaL::Solver::version(); }
