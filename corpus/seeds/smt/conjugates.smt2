; Word equations with a variable on both sides, whose solutions are periodic.
(declare-const x String)
(declare-const y String)
(declare-const z String)
(assert (= (str.++ x "ab" y) (str.++ y "ba" x)))
(assert (= (str.++ z "aab") (str.++ "aba" z)))
(check-sat)
(assert (and (str.in_re x (re.* (str.to_re "ab"))) (= (str.len z) (+ (str.len x) 1))))
(check-sat)
