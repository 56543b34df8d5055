; lemma
(set-info :status unsat)
(set-logic AUFLIRA)
(declare-fun A_0_n () Int)
(assert
 (>= A_0_n 1))
(assert
 (<= A_0_n 0))
(assert
 (not false))
(check-sat)
