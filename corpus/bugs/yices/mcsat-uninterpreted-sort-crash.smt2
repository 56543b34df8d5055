; squall reproducer
; Expected an answer, and got SIGSEGV.
; The solver's binary did not show it from text, but it may be built or limited in another way.
; Run: yices-smt2 repro.smt2
; squall version 1
(set-logic QF_UFNIA)
(declare-sort d 0)
(declare-const a Int)
(declare-const b d)
(declare-const c d)
(assert (<= 0 (mod 0 a)))
(assert (<= 0 (ite (= b c) 0 a)))
(check-sat)
