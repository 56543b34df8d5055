; squall reproducer
; Expected sat or unsat, and got unknown.
; The solver's own binary shows it from text; Squall has run that.
; Run: z3 repro.smt2
; squall version 1
(set-logic QF_FP)
(declare-const a RoundingMode)
(assert (= (_ +zero 11 4) (fp.roundToIntegral a (_ +zero 11 4))))
(check-sat)
