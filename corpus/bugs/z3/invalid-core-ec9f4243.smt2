; squall version 1
; squall engine tactic nlqsat
(set-option :produce-unsat-cores true)
(set-logic QF_LRA)
(declare-const a Real)
(assert (! false :named $0))
(assert (= (* a 0.0) 0.0))
(check-sat)
(get-unsat-core)
