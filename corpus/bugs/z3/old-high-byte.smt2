; squall version 1
(set-logic QF_SLIA)
(assert (= (str.len "\u{80}") 1))
(check-sat)
; squall witness
