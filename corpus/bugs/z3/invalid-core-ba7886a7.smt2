; squall version 1
; squall engine tactic nlqsat
(set-option :produce-unsat-cores true)
(set-logic NRA)
(check-sat-assuming ((exists ((a Real)) (and (= (* a a) 0.0) false))))
(get-unsat-core)
