// Exits with 1 if Z3_global_param_reset_all loses modules. Build: cc parameter-reset.c -lz3
#include <stdio.h>
#include <z3.h>
void __sanitizer_cov_8bit_counters_init(void *a, void *b) {}
void __sanitizer_cov_pcs_init(void *a, void *b) {}
int main(void) {
  const char *names[] = {"smt.relevancy", "sat.gc", "pi.arith", "pp.decimal", "nlsat.seed", "opt.priority", "model.compact",
    "rewriter.flat", "nnf.mode", "algebraic.factor", "tactic.default_tactic", "fp.engine", "ackermannization.eager", "solver.timeout"};
  Z3_string value;
  Z3_global_param_set("smt.relevancy", "0");
  Z3_global_param_reset_all();
  Z3_global_param_set("trace_file_name", "a-name-that-is-long-enough-to-overwrite-several-module-names.log");
  int lost = 0;
  for (int i = 0; i < 14; i++) lost += !Z3_global_param_get(names[i], &value);
  printf("%d of 14 modules are gone\n", lost);
  return lost != 0;
}
