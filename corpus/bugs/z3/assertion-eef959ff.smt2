; squall version 1
; squall engine for-logic QF_BV
(set-option :sat.lookahead.cube.depth 4)
(set-logic QF_BV)
(declare-const a (_ BitVec 6))
(push 1)
(assert (bvuge a #b001100))
(assert (bvslt ((_ rotate_left 8) a) #b111111))
; squall cubes 2
; squall cubes 3
