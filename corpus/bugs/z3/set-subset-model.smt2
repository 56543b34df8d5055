; squall version 1
(set-logic ALL)
(declare-const a (FiniteSet Int))
(assert (not (set.subset a (as set.empty (FiniteSet Int)))))
(assert (set.subset a (set.union (set.singleton 0) (set.singleton 1))))
(check-sat)
