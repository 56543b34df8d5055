; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; Squall gave the solver the text, and cannot tell from the output whether that shows it.
; Run: yices-smt2 repro.smt2
; False under the model:
; (not (= (store b 1.0 a) b))
; The model:
; a = 0.0
; b = ((as const (Array Real Real)) 0.0)
; squall version 1
(set-option :produce-models true)
(set-logic AUFNIRA)
(declare-const a Real)
(declare-const b (Array Real Real))
(assert (= a (* (select b a) a)))
(assert (not (= (store b 1.0 a) b)))
(check-sat)
; squall end
(get-value ((= a (* (select b a) a)) (not (= (store b 1.0 a) b)) a b))
