package sbgp

// process groups the ranks that share an address space.
var process = groupBy("process", func(p Place) int { return p.Process })
