; squall version 1
(set-logic ALL)
(declare-const a Real)
(assert (< a (tan a)))
(apply qe2)
