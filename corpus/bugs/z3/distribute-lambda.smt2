; squall version 1
(set-option :smt.distribute_forall true)
(set-logic ALL)
(assert (= (store ((as const (Array Int Int)) 0) 0 1) (lambda ((a Int)) a)))
(check-sat)
