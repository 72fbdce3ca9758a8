package sbgp

// p2p groups all ranks that remain.
var p2p = groupBy("p2p", func(Place) int { return 0 })
