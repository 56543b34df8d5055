; squall version 1
(set-logic ALL)
(declare-const c (FiniteSet Int))
(check-sat-assuming ((= (set.union c (set.singleton 1)) c) (= c (set.union (set.singleton 2) (set.singleton 4)))))
