; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; The solver's own binary shows it from text; Squall has run that.
; Run: z3 repro.smt2
; False under the model:
; (distinct (select a (_ +zero 3 8)) (select a (fp #b0 #b000 #b0000001)))
; The model:
; a = ((as const (Array (_ FloatingPoint 3 8) String)) "")
; squall version 1
(set-option :produce-models true)
(set-logic ALL)
(declare-const a (Array (_ FloatingPoint 3 8) String))
(assert (distinct (select a (_ +zero 3 8)) (select a (fp #b0 #b000 #b0000001))))
(check-sat)
; squall end
(get-value ((distinct (select a (_ +zero 3 8)) (select a (fp #b0 #b000 #b0000001))) a))
