; squall reproducer
; Expected sat or unsat, and got unknown.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; squall version 1
(set-logic QF_BVFP)
(declare-const a RoundingMode)
(assert (= ((_ to_fp 7 3) a #b0) (_ +zero 7 3)))
(check-sat)
