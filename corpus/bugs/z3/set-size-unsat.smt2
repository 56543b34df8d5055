; squall version 1
(set-logic ALL)
(declare-const a (FiniteSet Int))
(assert (not (set.in (set.size (set.union (set.singleton false) (set.singleton true))) a)))
(assert (= (set.size a) 0))
(check-sat)
; squall witness a (as set.empty (FiniteSet Int))
