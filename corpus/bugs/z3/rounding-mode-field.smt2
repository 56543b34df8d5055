; squall version 1
(set-logic ALL)
(declare-datatype b ((c (d RoundingMode))))
(declare-const a b)
(assert (distinct (c RTZ) (c RTN) (c RNE) (c RTP) (c RNA) a))
(check-sat)
