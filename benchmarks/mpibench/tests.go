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

type rankRule int

const (
	anyRanks rankRule = iota
	onePair
	pairs // rank i of the lower half with rank i of the upper
)

// A kind is how a test is timed and reported.
type kind int

const (
	latencyKind    kind = iota // the whole loop is timed, on all ranks
	bandwidthKind              // the whole loop is timed, on the lower rank of each pair
	collectiveKind             // each call is timed alone, on all ranks
	overlapKind                // as a collective, and then again with work between start and wait
	oneSidedKind               // the whole loop is timed, on the origin
	startUpKind
)

type counts struct{ iterations, warmUp int }

type defaults struct {
	small, large counts
	largest      int // size
}

// largeAbove is the size above which the default counts fall.
const largeAbove = 8192

var (
	latencyDefaults    = defaults{counts{10_000, 100}, counts{1000, 10}, 4 << 20}
	bandwidthDefaults  = defaults{counts{100, 10}, counts{20, 2}, 4 << 20}
	collectiveDefaults = defaults{counts{1000, 100}, counts{100, 10}, 1 << 20}
	faceDefaults       = defaults{counts{1000, 100}, counts{100, 10}, 128 * 128 * floatSize}
	columnDefaults     = defaults{counts{1000, 100}, counts{100, 10}, 4096 * floatSize}
)

var tests = []*test{
	{"latency", "Latency", onePair, latencyKind, 1, contiguous, latencyDefaults, fixed(2), pingPong},
	{"multi_lat", "Multi Latency", pairs, latencyKind, 1, contiguous, latencyDefaults, fixed(2), pingPong},
	{"bw", "Bandwidth", onePair, bandwidthKind, 1, contiguous, bandwidthDefaults, perSlot(1), stream},
	{"stream", "Bandwidth", onePair, bandwidthKind, 1, contiguous, bandwidthDefaults, perSlot(1), stream},
	{"bw_blocking", "Blocking Bandwidth", onePair, bandwidthKind, 1, contiguous, bandwidthDefaults, perSlot(1), blockingStream},
	{"bibw", "Bi-Directional Bandwidth", onePair, bandwidthKind, 1, contiguous, bandwidthDefaults, perSlot(2), twoStreams},
	{"mbw_mr", "Multiple Bandwidth / Message Rate", pairs, bandwidthKind, 1, contiguous, bandwidthDefaults, perSlot(1), stream},
	{"exchange", "Exchange Latency", onePair, latencyKind, 1, contiguous, latencyDefaults, fixed(2), exchange},
	{"halo", "Halo Exchange", anyRanks, latencyKind, 1, contiguous, collectiveDefaults, fixed(5), halo},
	{"face_x", "X Face Latency", onePair, latencyKind, floatSize, square, faceDefaults, faceBuffers, facePingPong(0)},
	{"face_y", "Y Face Latency", onePair, latencyKind, floatSize, square, faceDefaults, faceBuffers, facePingPong(1)},
	{"face_z", "Z Face Latency", onePair, latencyKind, floatSize, square, faceDefaults, faceBuffers, facePingPong(2)},
	{"column", "Column Latency", onePair, latencyKind, floatSize, line, columnDefaults, columnBuffers, columnPingPong},
	{"transpose", "Transpose Latency", anyRanks, collectiveKind, floatSize, square, collectiveDefaults, perRank(4, 0), transpose},
	{"halo_3d", "3-D Halo Exchange", anyRanks, latencyKind, floatSize, square, faceDefaults, haloBuffers, halo3D},
	{"put_latency", "Put Latency", onePair, oneSidedKind, 1, contiguous, latencyDefaults, fixed(1), put},
	{"get_latency", "Get Latency", onePair, oneSidedKind, 1, contiguous, latencyDefaults, fixed(1), get},
	{"fop_latency", "FetchAndOp Latency", onePair, oneSidedKind, 0, contiguous, latencyDefaults, fixed(0), fetchAndAdd},
	{"barrier", "Barrier Latency", anyRanks, collectiveKind, 0, contiguous, collectiveDefaults, fixed(0), barrier},
	{"bcast", "Broadcast Latency", anyRanks, collectiveKind, 1, contiguous, collectiveDefaults, fixed(1), bcast},
	{"reduce", "Reduce Latency", anyRanks, collectiveKind, floatSize, contiguous, collectiveDefaults, fixed(2), reduce},
	{"allreduce", "Allreduce Latency", anyRanks, collectiveKind, floatSize, contiguous, collectiveDefaults, fixed(2), allreduce},
	{"allgather", "Allgather Latency", anyRanks, collectiveKind, 1, contiguous, collectiveDefaults, perRank(1, 1), allgather},
	{"alltoall", "All-to-All Latency", anyRanks, collectiveKind, 1, contiguous, collectiveDefaults, perRank(2, 0), alltoall},
	{"iallreduce", "Non-blocking Allreduce Latency", anyRanks, overlapKind, floatSize, contiguous, collectiveDefaults, fixed(2), iallreduce},
	{"init", "Init", anyRanks, startUpKind, 0, contiguous, defaults{}, fixed(0), nil},
}

// A need gives the bytes that a rank's buffers take.
type need func(ranks, slots, size int) int

func fixed(n int) need   { return func(_, _, size int) int { return n * wholePages(size) } }
func perSlot(n int) need { return func(_, slots, size int) int { return n * slots * wholePages(size) } }

// perRank is for n buffers with a block for each rank, and some more of one block.
func perRank(n, more int) need {
	return func(ranks, _, size int) int { return n*wholePages(ranks*size) + more*wholePages(size) }
}

func findTest(name string) *test {
	for _, t := range tests {
		if t.name == strings.TrimPrefix(name, "osu_") {
			return t
		}
	}
	return nil
}
