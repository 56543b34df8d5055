// `Z3_global_param_reset_all` frees the names of the modules along with the values, and from then on options are
// refused at random. Making the whole table anew mends that. No context may be alive.
#include "api/z3.h"

class gparams {
public:
  static void init();
  static void finalize();
};

extern "C" void squall_reset_parameters() {
  Z3_global_param_reset_all();
  gparams::finalize();
  gparams::init();
}
