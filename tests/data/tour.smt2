; squall version 1
; Nearly all that Squall reads, for the tests of the reader, the printer and the validator.
; squall engine tactic (then simplify (or-else (with smt :random_seed 3) (repeat skip 2)))
; squall through-text
(set-option :produce-unsat-cores true)
(set-option :smt.relevancy 0)
(set-logic ALL)
(declare-sort U 0)
(declare-datatypes ((Tree 0) (Forest 0))
  (((node (label Int) (children Forest))) ((none) (more (first Tree) (rest Forest)))))
(declare-datatypes ((Lst 1)) ((par (T) ((nil) (cons (hd T) (tl (Lst T)))))))
(declare-const p Bool)
(declare-const |two words| Int)
(declare-const x Int)
(declare-const r Real)
(declare-const v (_ BitVec 8))
(declare-const g Float32)
(declare-const s String)
(declare-const q (Seq Int))
(declare-const m (Array Int U))
(declare-const u U)
(declare-const t Tree)
(declare-const l (Lst Int))
(declare-fun f (Int U) Int)
(define-fun twice ((n Int)) Int (+ n n))
(define-fun shared () Int (* 3 x))
(define-funs-rec ((even ((n Int)) Bool) (odd ((n Int)) Bool))
  ((ite (<= n 0) true (odd (- n 1))) (ite (<= n 0) false (even (- n 1)))))
(assert (! (let ((y (twice shared))) (< (- 5) y (+ y |two words|))) :named bound))
(assert (or p (= r (/ 1 3)) (= (div x 0) shared) (even 4)))
(push 2)
(assert (= ((_ extract 3 0) (bvadd v #x01)) (_ bv2 4)))
(assert (fp.lt (_ -oo 8 24) (fp.add RNE g (fp #b0 #x7f #b00000000000000000000001))))
(assert (str.in_re (str.++ s "a""\u{1F600}") (re.* (re.union re.allchar (re.range "a" "z")))))
(assert (= (seq.len (seq.++ q (seq.unit 1) (as seq.empty (Seq Int)))) 3))
(check-sat-assuming (p (not (= x 7))))
(get-unsat-core)
(pop 1)
(assert (= (select (store m 1 u) 1) u))
(assert (forall ((i Int) (w U)) (! (let ((a (f i w))) (>= (* a a) (abs a))) :pattern ((f i w)))))
(assert (match l ((nil ((_ is none) (children t))) ((cons h others) (= h (label t))))))
(check-sat)
(get-value (x (f x u)))
(simplify (+ x 0))
; squall flipped som
; squall substitute (+ x 1) x 4
; squall consequences (p) (x)
; squall cubes 2
; squall inspect statistics p x
(set-option :smt.random_seed 5)
(check-sat-using (if (> num-consts 3) smt skip))
(apply simplify)
(reset-assertions)
; squall translate
; squall universe U 2
; squall witness p true
; squall witness |two words| 1
; squall witness x 2
; squall witness r (- (/ 1.0 3.0))
; squall witness v #x01
; squall witness g (_ NaN 8 24)
; squall witness s "\u{5c}u"
; squall witness q (seq.++ (seq.unit 4) (seq.unit (- 4)))
; squall witness m (store ((as const (Array Int U)) @0) 7 @1)
; squall witness u @1
; squall witness t (node 5 none)
; squall witness l ((as cons (Lst Int)) 5 (as nil (Lst Int)))
; squall witness f :at (1 @0) 9 0
; squall unspecified div (Int Int) :at (2 0) 6
; squall unspecified hd ((Lst Int)) :at ((as nil (Lst Int))) 3
