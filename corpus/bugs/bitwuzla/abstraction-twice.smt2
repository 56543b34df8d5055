; squall version 1
(set-option :abstraction-bv-size 3)
(set-option :abstraction-eq true)
(set-logic QF_BV)
(declare-const a (_ BitVec 16))
(assert (= #b1 ((_ extract 11 11) a)))
(push 1)
(assert (= a #x0000))
(check-sat)
