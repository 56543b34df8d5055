; squall reproducer
; Expected an answer, and got SIGABRT.
; No binary of this release was at hand, so Squall has not run the text on one.
; Run: yices-smt2 repro.smt2
; squall version 1
(set-logic QF_AUFBV)
(declare-sort i 0)
(declare-const a (Array Bool i))
(declare-fun b ((Array Bool i)) (Array Bool i))
(declare-const c (Array Bool i))
(declare-const d (Array i Bool))
(declare-const f i)
(declare-const g (Array i Bool))
(declare-const h (Array i Bool))
(define-fun $0 () i (select a false))
(assert (or (= (b a) a) (= $0 (select c false))))
(assert (= (select d f) (= (store (store g $0 false) f false) (store (store g f false) $0 false))))
(assert (select h f))
(check-sat)
