; squall version 1
(set-logic ALL)
(declare-const a Bool)
(declare-const b Bool)
(assert (not (= true false (= a true b))))
(assert (not ((_ at-least 3) (not (not b)))))
(check-sat-using sat-preprocess)
