; squall reproducer
; Expected an answer, and got SIGABRT.
; It needs the API: Squall gave the solver the text, and that did not show it.
(set-logic QF_FP)
(declare-const a (_ FloatingPoint 2 3))
(assert (not (fp.isNaN (fp.mul RNA (fp #b0 #b10 #b00) a))))
(check-sat-using ctx-solver-simplify)
(check-sat-using ctx-solver-simplify)
(exit)
; squall begin
; squall version 1
; squall engine tactic ctx-solver-simplify
(set-logic QF_FP)
(declare-const a (_ FloatingPoint 2 3))
(assert (not (fp.isNaN (fp.mul RNA (fp #b0 #b10 #b00) a))))
(check-sat)
(check-sat)
