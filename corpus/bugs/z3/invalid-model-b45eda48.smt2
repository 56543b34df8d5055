; squall version 1
(set-logic ALL)
(declare-datatypes ((b 1)) ((par ($0) ((c (d $0)) (f (g (Array Int (b (b Int)))))))))
(declare-const a (b Int))
(assert (let (($0 ((as c (b Int)) 1))) (distinct ((as c (b Int)) 0) $0 ((as f (b Int)) ((as const (Array Int (b (b Int)))) ((as c (b (b Int))) $0))) a)))
(check-sat)
