; squall version 1
(set-logic QF_LIRA)
(declare-const a Int)
(declare-const b Real)
(assert (or (= a 0) (< b 0.0)))
(assert (<= b (- (/ 1.0 2.0))))
(assert (< (+ (to_int b) a) 0))
(check-sat)
; squall inspect equalities
