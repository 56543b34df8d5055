; squall reproducer
; Expected unsat, and got sat.
; It needs the API, since the solver's binary cannot make these calls.
; One of the assertions is false under every choice of values that the others leave.
; False under the model:
; false
; The model:
(set-option :produce-models true)
(set-option :produce-unsat-cores true)
(set-logic QF_UF)
(assert (! false :named $0))
(check-sat-using lira)
(get-value (false))
(exit)
; squall begin
; squall version 1
; squall engine tactic lira
(set-option :produce-unsat-cores true)
(set-logic QF_UF)
(assert (! false :named $0))
; squall translate
(check-sat)
