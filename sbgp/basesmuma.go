package sbgp

// basesmuma groups the ranks of one host. A rank that is alone on its host gets a group of one.
var basesmuma = groupBy("basesmuma", func(p Place) int { return p.Host })
