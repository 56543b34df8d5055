; squall version 1
(set-option :rewriter.elim_and true)
(set-logic LIA)
(assert (exists ((a Int)) (< (abs a) 0)))
(apply (then simplify qe))
