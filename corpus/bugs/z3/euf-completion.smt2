; squall version 1
; squall engine simplifiers euf-completion
(declare-const a Real)
(assert (= a 1.0))
(check-sat)
