; squall reproducer
; Expected an answer, and got SIGABRT.
; No binary of this release was at hand, so Squall has not run the text on one.
; Run: yices-smt2 --mcsat --incremental repro.smt2
; squall version 1
(set-logic ALL)
(declare-const a Int)
(declare-const b (_ BitVec 1))
(assert (bvult (ite (= a 0) #b1 #b0) b))
(push 1)
(assert ((_ divisible 1) (mod 0 0)))
(pop 1)
