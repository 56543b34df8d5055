; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; Squall gave the solver the text, and cannot tell from the output whether that shows it.
; Run: yices-smt2 repro.smt2
; False under the model:
; (= (b 0) 1)
; The model:
; a = (- 1.0)
; (b 0) = 0
; squall version 1
(set-option :produce-models true)
(set-logic AUFNIRA)
(declare-const a Real)
(declare-fun b (Int) Int)
(assert (is_int (/ a a a)))
(assert (< a 0.0))
(assert (= (b 0) 1))
(check-sat)
; squall end
(get-value ((is_int (/ a a a)) (< a 0.0) (= (b 0) 1) a))
