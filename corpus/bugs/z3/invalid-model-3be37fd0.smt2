; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; It needs the API, since the solver's binary cannot make these calls.
; False under the model:
; a
; The model:
; a = false
(set-option :produce-models true)
(set-option :produce-unsat-cores true)
(set-logic QF_UF)
(declare-const a Bool)
(assert (! a :named $0))
(check-sat-using qffd)
(get-value (a))
(exit)
; squall begin
; squall version 1
; squall engine tactic qffd
(set-option :produce-unsat-cores true)
(set-logic QF_UF)
(declare-const a Bool)
(assert (! a :named $0))
; squall translate
(check-sat)
