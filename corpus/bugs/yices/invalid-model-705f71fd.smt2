; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; No binary of this release was at hand, so Squall has not run the text on one.
; Run: yices-smt2 repro.smt2
; False under the model:
; (= (b 0) 1)
; The model:
; a = 1.0
; (b 0) = 0
; squall version 1
(set-option :produce-models true)
(set-logic AUFNIRA)
(declare-const a Real)
(declare-fun b (Int) Int)
(assert (and (= 1.0 a) (= (/ 0.0 a) 0.0)))
(assert (= (b 0) 1))
(check-sat)
; squall end
(get-value ((and (= 1.0 a) (= (/ 0.0 a) 0.0)) (= (b 0) 1) a))
