; squall version 1
(set-logic ALL)
(assert (distinct ((as const (Array Bool (Array RoundingMode String))) ((as const (Array RoundingMode String)) "")) ((as const (Array Bool (Array RoundingMode String))) (store (store (store (store (store ((as const (Array RoundingMode String)) "a") RTP "") RNA "") RTN "") RTZ "") RNE ""))))
(check-sat)
