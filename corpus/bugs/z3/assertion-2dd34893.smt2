; squall version 1
(set-option :produce-proofs true)
(set-logic QF_UF)
(declare-const a Bool)
(assert (not a))
(assert a)
(apply qffd)
