; squall version 1
; squall engine optimize
(set-option :rewriter.elim_and true)
(set-logic LIA)
(assert (exists ((a Int)) (< (abs a) 0)))
(check-sat)
