package main

import "strings"

// A test is one kind of communication, and how OSU measures it.
type test struct {
	name, title string
	ranks       rankRule
	kind        kind
	element     int // the bytes that a size is a multiple of, or 0 if it has no size
	shape       shape
	defaults    defaults
	buffers     need
	workload    func(j *job, size int) *workload
}

func findTest(name string) *test {
	for _, t := range tests {
		if t.name == strings.TrimPrefix(name, "osu_") {
			return t
		}
	}
	return nil
}

type rankRule int

const (
	anyRanks rankRule = iota
	onePair
	pairs // rank i of the lower half with rank i of the upper
)

// of returns how many ranks of a job the rule can use, which may be none.
func (r rankRule) of(ranks int) int {
	if r == anyRanks {
		return ranks
	}
	if r == onePair {
		ranks = min(ranks, 2)
	}
	return ranks - ranks%2
}

// A kind is how a test is timed and reported.
type kind struct {
	method method
	rate   bool // the result is a bandwidth

	// Only the lower rank of each pair has a time. A receiver would stop its clock before its last
	// reply has arrived, and the target of a one-sided test makes no call.
	lowerHalf bool
}

type method int

const (
	wholeLoop  method = iota // the clock is read around all iterations
	eachCall                 // each iteration is timed alone, after a barrier
	overlapped               // as eachCall, and then again with work between start and wait
	underLock                // as wholeLoop, by an origin that has locked its target
	eachPair                 // each two hosts are timed apart
	startUp
)

var (
	latencyKind           = kind{method: wholeLoop}
	bandwidthKind         = kind{method: wholeLoop, rate: true, lowerHalf: true}
	collectiveKind        = kind{method: eachCall}
	overlapKind           = kind{method: overlapped}
	oneSidedKind          = kind{method: underLock, lowerHalf: true}
	oneSidedBandwidthKind = kind{method: underLock, rate: true, lowerHalf: true}
	fileKind              = kind{method: wholeLoop, rate: true}
	allPairsKind          = kind{method: eachPair}
	startUpKind           = kind{method: startUp}
)

type counts struct{ iterations, warmUp int }

type defaults struct {
	small, large      counts
	smallest, largest int // sizes
}

// largeAbove is the size above which the default counts fall.
const largeAbove = 8192

var (
	latencyDefaults    = defaults{counts{10_000, 100}, counts{1000, 10}, 1, 4 << 20}
	bandwidthDefaults  = defaults{counts{100, 10}, counts{20, 2}, 1, 4 << 20}
	collectiveDefaults = defaults{counts{1000, 100}, counts{100, 10}, 1, 1 << 20}
	stridedDefaults    = defaults{counts{100, 10}, counts{20, 2}, 1, 1 << 20}
	faceDefaults       = defaults{counts{1000, 100}, counts{100, 10}, 1, 128 * 128 * floatSize}
	columnDefaults     = defaults{counts{1000, 100}, counts{100, 10}, 1, 4096 * floatSize}
	fileDefaults       = defaults{counts{10, 2}, counts{10, 2}, page, 16 << 20}
	allPairsDefaults   = defaults{counts{200, 20}, counts{10, 2}, 8, 1 << 20} // which runs only these two sizes
)

// A need gives the bytes that a rank's buffers take.
type need func(s scale) int

// A scale is what the size of a rank's buffers depends on.
type scale struct{ rank, ranks, slots, size int }

func fixed(n int) need   { return func(s scale) int { return n * wholePages(s.size) } }
func perSlot(n int) need { return func(s scale) int { return n * s.slots * wholePages(s.size) } }

// atRoot is for one block, and on the root one more from each rank.
func atRoot(s scale) int {
	if s.rank == root {
		return perRank(1, 1)(s)
	}
	return wholePages(s.size)
}

// perRank is for n buffers with a block for each rank, and some more of one block.
func perRank(n, more int) need {
	return func(s scale) int { return n*wholePages(s.ranks*s.size) + more*wholePages(s.size) }
}
