; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; No binary of this release was at hand, so Squall has not run the text on one.
; Run: yices-smt2 --incremental repro.smt2
; False under the model:
; (= (b 0) 1)
; The model:
; a = 1
; (b 0) = 0
; squall version 1
(set-option :produce-models true)
(set-logic QF_UFNIA)
(declare-const a Int)
(declare-fun b (Int) Int)
(check-sat-assuming ((< 0 a) (= (mod 0 a) 0)))
(assert (= (b 0) 1))
(check-sat)
; squall end
(get-value ((= (b 0) 1)))
