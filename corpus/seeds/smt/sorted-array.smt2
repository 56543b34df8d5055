; The array property fragment: a sorted stretch, and a write that keeps it so.
(declare-const a (Array Int Int))
(declare-const n Int)
(declare-const k Int)
(declare-const v Int)
(define-fun sorted ((b (Array Int Int))) Bool
  (forall ((i Int) (j Int)) (=> (and (<= 0 i) (<= i j) (< j n)) (<= (select b i) (select b j)))))
(assert (sorted a))
(assert (and (< 0 k) (< (+ k 1) n)))
(assert (<= (select a (- k 1)) v (select a (+ k 1))))
(check-sat)
(assert (not (sorted (store a k v))))
(check-sat)
