; squall reproducer
; Expected no error, and got invalid extract application.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; squall version 1
(set-logic QF_BVFP)
(declare-const a (_ BitVec 1))
(assert (= (_ +zero 9 3) ((_ to_fp 9 3) RNE a)))
(push 1)
