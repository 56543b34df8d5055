; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; False under the model:
; (forall ((f Int)) (not (and (b 0 f) (= f 0))))
; The model:
; (a ...) = true
; (b ...) = true
; squall version 1
(set-option :produce-models true)
; squall engine for-logic HORN
(set-logic HORN)
(declare-fun a (Int) Bool)
(declare-fun b (Int Int) Bool)
(assert (a 1))
(assert (forall ((c Int)) (=> (a c) (b 1 0))))
(assert (forall ((d Int)) (=> (or (b 0 0) (a d)) (b 0 1))))
(assert (a 0))
(assert (forall ((f Int)) (not (and (b 0 f) (= f 0)))))
(check-sat)
; squall end
(get-value ((a 1) (a 0)))
