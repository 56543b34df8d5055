; squall version 1
; squall through-text
(set-logic QF_UFDT)
(declare-sort c 0)
(declare-datatypes ((d 2)) ((par ($0 $1) ((f)))))
(declare-const a (d Bool c))
(declare-fun b ((d c c)) c)
(assert ((_ is f) a))
; squall inspect model (b (as f (d c c)))
