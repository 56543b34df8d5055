; squall version 1
; squall front-end ALL
(set-option :rlimit 5200)
(set-logic ALL)
(declare-const a Int)
(declare-const b Bool)
(declare-const c String)
(declare-const d String)
(define-fun-rec g ((f Int)) Bool (ite (<= f 0) (str.suffixof c d) (g (- f 1))))
(assert (<= 1 a))
(assert (= b (exists ((h String)) (not (g a)))))
(check-sat-assuming ((str.contains "Z-1" c)))
(assert (= c "abab"))
(check-sat)
; squall witness a 1
; squall witness b true
; squall witness c "abab"
; squall witness d ""
