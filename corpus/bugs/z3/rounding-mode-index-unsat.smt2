; squall version 1
(set-logic ALL)
(assert (= (store (store (store (store (store ((as const (Array RoundingMode (_ BitVec 1))) #b1) RNA #b0) RTP #b0) RTZ #b0) RNE #b0) RTN #b0) ((as const (Array RoundingMode (_ BitVec 1))) #b0)))
(check-sat)
; squall witness
