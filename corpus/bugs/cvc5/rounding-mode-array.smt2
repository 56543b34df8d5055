; squall version 1
(set-logic QF_ABVFP)
(declare-const a (Array RoundingMode RoundingMode))
(declare-const b (Array RoundingMode RoundingMode))
(define-fun $0 () RoundingMode (select a RTZ))
(assert (= $0 RNE))
(assert (distinct b a))
(assert (distinct $0 RTZ))
(check-sat)
