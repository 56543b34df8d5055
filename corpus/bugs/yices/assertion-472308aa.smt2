; squall reproducer
; Expected an answer, and got SIGABRT.
; No binary of this release was at hand, so Squall has not run the text on one.
; Run: yices-smt2 repro.smt2
; squall version 1
(set-logic QF_UFNIA)
(declare-sort g 0)
(declare-sort h 0)
(declare-const a Int)
(declare-const b Bool)
(declare-const c g)
(declare-const d h)
(declare-fun f (Int h) g)
(assert (not (= a 0)))
(assert (= (div 1 a) a))
(assert (= (ite b c (f a d)) c))
(check-sat)
