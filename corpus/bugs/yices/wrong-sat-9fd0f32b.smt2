; squall reproducer
; Expected unsat, and got sat.
; No binary of this release was at hand, so Squall has not run the text on one.
; Run: yices-smt2 --incremental repro.smt2
; One of the assertions is false under every choice of values that the others leave.
; False under the model:
; (not (= a #b0))
; The model:
; a = #b0
; squall version 1
(set-option :produce-models true)
(set-logic QF_BV)
(declare-const a (_ BitVec 1))
(assert (bvugt #b1 a))
(assert (not (= a #b0)))
(check-sat-assuming (false))
(check-sat)
; squall end
(get-value ((bvugt #b1 a) (not (= a #b0)) a))
