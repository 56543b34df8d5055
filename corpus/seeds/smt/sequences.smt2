; Searching from the end.
(declare-const s String)
(declare-const t String)
(declare-const q (Seq Int))
(assert (= (seq.last_indexof (str.++ s "ab") "a") (str.len t)))
(assert (str.in_re t (re.+ (re.union (str.to_re "ab") (re.range "0" "9")))))
(assert (< (seq.last_indexof (seq.++ q (seq.unit 1)) (seq.unit 1)) 3))
(check-sat)
