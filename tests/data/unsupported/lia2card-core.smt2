; squall version 1
; squall engine tactic (then lia2card smt)
(set-option :produce-unsat-cores true)
(set-logic QF_IDL)
(declare-const a Int)
(check-sat-assuming ((not (= (+ 0 a) 0)) (= a 0)))
(get-unsat-core)
