; squall version 1
(set-logic ALL)
(declare-const a Real)
(declare-const b RoundingMode)
(assert (= (_ +oo 2 4) (select (store (lambda ((c RoundingMode)) ((_ to_fp 2 4) c a)) RNE (_ +oo 2 4)) b)))
(check-sat-assuming (true))
