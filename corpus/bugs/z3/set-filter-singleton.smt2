; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; False under the model:
; (= (set.filter (lambda ((b Int)) false) a) (set.singleton 0))
; The model:
; a = (as set.empty (FiniteSet Int))
; squall version 1
(set-option :produce-models true)
(set-logic ALL)
(declare-const a (FiniteSet Int))
(assert (= (set.filter (lambda ((b Int)) false) a) (set.singleton 0)))
(check-sat)
; squall end
(get-value ((= (set.filter (lambda ((b Int)) false) a) (set.singleton 0)) a))
