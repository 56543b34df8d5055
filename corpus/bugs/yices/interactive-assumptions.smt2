; squall version 1
(set-option :mode interactive)
(set-logic QF_UF)
(check-sat-assuming (true))
(assert false)
(check-sat)
