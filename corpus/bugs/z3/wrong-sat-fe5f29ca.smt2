; squall reproducer
; Expected unsat, and got sat.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; One of the assertions is false under every choice of values that the others leave.
; False under the model:
; (= (set.range 0 (- 2)) (set.singleton 0))
; The model:
; squall version 1
(set-option :produce-models true)
(set-logic ALL)
(assert (= (set.range 0 (- 2)) (set.singleton 0)))
(check-sat)
; squall end
(get-value ((= (set.range 0 (- 2)) (set.singleton 0))))
