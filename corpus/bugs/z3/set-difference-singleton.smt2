; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; False under the model:
; (= (set.difference (set.singleton 1.0) a) (set.singleton 0.0))
; The model:
; a = (set.singleton 1.0)
; squall version 1
(set-option :produce-models true)
(set-logic ALL)
(declare-const a (FiniteSet Real))
(assert (= (set.difference (set.singleton 1.0) a) (set.singleton 0.0)))
(check-sat)
; squall end
(get-value ((= (set.difference (set.singleton 1.0) a) (set.singleton 0.0)) a))
