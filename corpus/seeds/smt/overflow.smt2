; Z3's own operators on bit-vectors.
(declare-const x (_ BitVec 5))
(declare-const y (_ BitVec 5))
(declare-const z (_ BitVec 5))
(assert (or (bvumul_noovfl x y) (not (bvsmul_noudfl y z))))
(assert (xor (bvsmul_noovfl x z) ((_ bit2bool 2) (bvadd x y))))
(assert (bvugt y #b00010))
(assert (or (= (bvudiv_i x y) (bvsrem_i z y)) (bvslt (bvsdiv_i z y) (bvurem_i x y)) (= (bvsmod_i x y) z)))
(check-sat)
