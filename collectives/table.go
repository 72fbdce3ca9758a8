package collectives

const (
	kib = 1 << 10
	mib = 1 << 20
)

var (
	barriers       = table[func(c *Call)]{collective: Barrier}
	bcasts         = table[func(c *Call, buf []byte, root int)]{collective: Bcast}
	reduces        = table[func(c *Call, send, recv []byte, root int)]{collective: Reduce}
	allreduces     = table[func(c *Call, send, recv []byte)]{collective: Allreduce}
	reduceScatters = table[func(c *Call, send, recv []byte)]{collective: ReduceScatter}
	gathers        = table[func(c *Call, send, recv []byte, root int)]{collective: Gather}
	scatters       = table[func(c *Call, send, recv []byte, root int)]{collective: Scatter}
	allgathers     = table[func(c *Call, send []byte, recv blocks)]{collective: Allgather}
	alltoalls      = table[func(c *Call, send, recv []byte)]{collective: Alltoall}
)

// The rows that ask for many ranks, or for sharedLinks, come from the predictions of
// benchmarks/predict. They leave alone the jobs that were tuned by measurement: small, local
// and oversubscribed ones.
const many = 9

// minChunk is about what a link carries in the time of one message's latency. A ring
// takes a step for each rank, and is bound by latency if its chunks are shorter.
const minChunk = 32 * kib

// The selection table. It is filled here because its algorithms select others.
func init() {
	barriers.
		row("hierarchical", barrierHierarchical, when{needs: layered}).
		row("combining", barrierCombining, when{needs: local | blocking, is: oversubscribed, minRanks: 3}).
		row("tree", barrierTree, when{is: oversubscribed, minRanks: 3}).
		row("dissemination", barrierDissemination, when{})
	bcasts.
		row("hierarchical", bcastHierarchical, when{needs: layered}).
		row("tree", bcastTree, when{is: oversubscribed, maxBytes: 16 * kib}).
		row("scatter_allgather", bcastScatterAllgather, when{isNot: local | oversubscribed, minRanks: 8, minBytes: 512 * kib, minChunk: minChunk}).
		row("scatter_doubling", bcastScatterDoubling, when{isNot: local | oversubscribed, minRanks: many, minBytes: 32 * kib}).
		row("binomial", bcastBinomial, when{})
	reduces.
		row("hierarchical", reduceHierarchical, when{needs: layered, is: compact}).
		row("rabenseifner", reduceRabenseifner, when{isNot: local | oversubscribed, minRanks: many, minBytes: 128 * kib}).
		row("tree", reduceTree, when{})
	allreduces.
		row("hierarchical", allreduceHierarchical, when{needs: layered, is: compact}).
		row("combining", allreduceCombining, when{needs: local | blocking, is: oversubscribed, minRanks: 3, maxBytes: 8 * kib}).
		row("tree", allreduceTree, when{is: oversubscribed, minRanks: 3, maxBytes: 64 * kib}).
		row("rabenseifner", allreduceRabenseifner, when{is: sharedLinks, isNot: oversubscribed, minRanks: 64, minBytes: 4 * kib}).
		row("recursive_doubling", allreduceDoubling, when{maxBytes: 8 * kib, orTotal: 64 * kib, orPair: 512 * kib}).
		row("ring", allreduceRing, when{needs: commutes, is: anyOrder, isNot: powerOfTwo | oversubscribed, minBytes: mib, minChunk: minChunk}).
		row("rabenseifner", allreduceRabenseifner, when{})
	reduceScatters.
		row("tree", reduceScatterTree, when{minRanks: 3, maxBytes: kib}).
		row("tree", reduceScatterTree, when{is: sharedLinks, isNot: oversubscribed, minRanks: 64}).
		row("pairwise", reduceScatterPairwise, when{})
	gathers.
		row("tree", gatherTree, when{isNot: local, minRanks: 8, maxBytes: kib}).
		row("linear", gatherLinear, when{})
	scatters.
		row("tree", scatterTree, when{isNot: local, minRanks: 8, maxBytes: kib}).
		row("linear", scatterLinear, when{})
	allgathers.
		row("hierarchical", allgatherHierarchical, when{needs: layered | evenBlocks}).
		row("combining", allgatherCombining, when{needs: local | blocking, is: oversubscribed, minRanks: 3, maxTotal: 16 * kib}).
		row("tree", allgatherTree, when{is: oversubscribed, minRanks: 3}).
		row("recursive_doubling", allgatherDoubling, when{is: powerOfTwo, minRanks: 4, maxTotal: 512 * kib}).
		row("bruck", allgatherBruck, when{minRanks: 4, maxTotal: 80 * kib}).
		row("recursive_doubling", allgatherDoubling, when{is: powerOfTwo, isNot: local | layered | oversubscribed, minRanks: many, maxBytes: 16 * kib}).
		row("bruck", allgatherBruck, when{isNot: local | layered | oversubscribed, minRanks: many, maxBytes: maxPacked}).
		row("bruck", allgatherBruck, when{isNot: local | oversubscribed, minRanks: many, maxBytes: 128}).
		row("ring", allgatherRing, when{})
	alltoalls.
		row("combining", alltoallCombining, when{needs: local | blocking, is: oversubscribed, minRanks: 3, maxBytes: 512}).
		row("bruck", alltoallBruck, when{minRanks: 8, maxBytes: 256}).
		row("pairwise", alltoallPairwise, when{isNot: local | oversubscribed, minBytes: 32 * kib}).
		row("scattered", alltoallScattered, when{})
}
