; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; Squall gave the solver the text, and cannot tell from the output whether that shows it.
; Run: yices-smt2 repro.smt2
; False under the model:
; (= (a 0) 1.0)
; The model:
; (a 0) = 0.0
; squall version 1
(set-option :produce-models true)
(set-logic AUFNIRA)
(declare-fun a (Int) Real)
(define-fun $0 () Real (a 0))
(assert (not (= 0 (to_int (/ $0 $0)))))
(assert (= $0 1.0))
(check-sat)
; squall end
(get-value ((let (($1 (a 0))) (not (= 0 (to_int (/ $1 $1))))) (= (a 0) 1.0)))
