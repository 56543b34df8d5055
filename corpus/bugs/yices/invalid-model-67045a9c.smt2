; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; The solver's own binary shows it from text; Squall has run that.
; Run: yices-smt2 repro.smt2
; False under the model:
; (= (a 0) (- 2))
; The model:
; (a 0) = 0
; squall version 1
(set-option :produce-models true)
(set-logic QF_UFNIA)
(declare-fun a (Int) Int)
(define-fun $0 () Int (a 0))
(assert (= (div (- 3) (* $0 (- 3))) (- 1)))
(assert (= $0 (- 2)))
(check-sat)
; squall end
(get-value ((= (div (- 3) (* (a 0) (- 3))) (- 1)) (= (a 0) (- 2))))
