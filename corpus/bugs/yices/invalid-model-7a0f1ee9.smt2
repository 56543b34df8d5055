; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; No binary of this release was at hand, so Squall has not run the text on one.
; Run: yices-smt2 --incremental repro.smt2
; False under the model:
; (= 0.0 a)
; The model:
; a = 1.0
; squall version 1
(set-option :produce-models true)
(set-logic QF_NRA)
(declare-const a Real)
(push 1)
(assert (= 0.0 (/ a 0.0)))
(assert (< 0.0 a))
(check-sat)
(pop 1)
(assert (= 0.0 a))
(check-sat)
; squall end
(get-value ((= 0.0 a) a))
