; squall version 1
(set-logic ALL)
(declare-const a Bool)
(assert (= a (= (store ((as const (Array Bool Bool)) false) false true) (store ((as const (Array Bool Bool)) true) true false))))
(check-sat)
