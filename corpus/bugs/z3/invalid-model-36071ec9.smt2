; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; False under the model:
; (not (= a b))
; The model:
; a = (d RTZ)
; b = (d RTZ)
; squall version 1
(set-option :produce-models true)
(set-logic ALL)
(declare-datatype c ((d (f RoundingMode))))
(declare-const a c)
(declare-const b c)
(assert (not (= a b)))
(check-sat)
; squall end
(get-value ((not (= a b)) a b))
