; squall version 1
(set-logic ALL)
(declare-const a RoundingMode)
(declare-const b (Array RoundingMode RoundingMode))
(assert (= ((as const (Array RoundingMode RoundingMode)) a) b))
(push 1)
(check-sat)
