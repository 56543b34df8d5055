; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; False under the model:
; (set.subset a (set.singleton 0))
; The model:
; a = (set.union (set.singleton 0) (set.singleton 2))
; squall version 1
(set-option :produce-models true)
(set-logic ALL)
(declare-const a (FiniteSet Int))
(assert (set.subset a (set.singleton 0)))
(assert (not (set.subset a (set.singleton 1))))
(check-sat)
; squall end
(get-value ((set.subset a (set.singleton 0)) (not (set.subset a (set.singleton 1))) a))
