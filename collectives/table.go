package collectives

const (
	kib = 1 << 10
	mib = 1 << 20
)

var (
	barriers       table[func(c *Call)]
	bcasts         table[func(c *Call, buf []byte, root int)]
	reduces        table[func(c *Call, send, recv []byte, root int)]
	allreduces     table[func(c *Call, send, recv []byte)]
	reduceScatters table[func(c *Call, send, recv []byte)]
	gathers        table[func(c *Call, send, recv []byte, root int)]
	scatters       table[func(c *Call, send, recv []byte, root int)]
	allgathers     table[func(c *Call, send []byte, recv blocks)]
	alltoalls      table[func(c *Call, send, recv []byte)]
)

// The selection table. It is filled here because its algorithms select others.
func init() {
	barriers.of(Barrier).
		row("hierarchical", barrierHierarchical, when{needs: layered}).
		row("combining", barrierCombining, when{needs: local | blocking, is: oversubscribed, minRanks: 3}).
		row("tree", barrierTree, when{is: oversubscribed, minRanks: 3}).
		row("dissemination", barrierDissemination, when{})
	bcasts.of(Bcast).
		row("hierarchical", bcastHierarchical, when{needs: layered}).
		row("tree", bcastTree, when{is: oversubscribed, maxBytes: 16 * kib}).
		row("scatter_allgather", bcastScatterAllgather, when{isNot: local | oversubscribed, minRanks: 8, minBytes: 512 * kib}).
		row("binomial", bcastBinomial, when{})
	reduces.of(Reduce).
		row("hierarchical", reduceHierarchical, when{needs: layered, is: compact}).
		row("tree", reduceTree, when{})
	allreduces.of(Allreduce).
		row("hierarchical", allreduceHierarchical, when{needs: layered, is: compact}).
		row("combining", allreduceCombining, when{needs: local | blocking, is: oversubscribed, minRanks: 3, maxBytes: 8 * kib}).
		row("tree", allreduceTree, when{is: oversubscribed, minRanks: 3, maxBytes: 64 * kib}).
		row("recursive_doubling", allreduceDoubling, when{maxBytes: 8 * kib, orTotal: 64 * kib, orPair: 512 * kib}).
		row("ring", allreduceRing, when{needs: commutes, is: anyOrder, isNot: powerOfTwo | oversubscribed, minBytes: mib}).
		row("rabenseifner", allreduceRabenseifner, when{})
	reduceScatters.of(ReduceScatter).
		row("tree", reduceScatterTree, when{minRanks: 3, maxBytes: kib}).
		row("pairwise", reduceScatterPairwise, when{})
	gathers.of(Gather).
		row("tree", gatherTree, when{isNot: local, minRanks: 8, maxBytes: kib}).
		row("linear", gatherLinear, when{})
	scatters.of(Scatter).
		row("tree", scatterTree, when{isNot: local, minRanks: 8, maxBytes: kib}).
		row("linear", scatterLinear, when{})
	allgathers.of(Allgather).
		row("hierarchical", allgatherHierarchical, when{needs: layered | evenBlocks}).
		row("combining", allgatherCombining, when{needs: local | blocking, is: oversubscribed, minRanks: 3, maxTotal: 16 * kib}).
		row("tree", allgatherTree, when{is: oversubscribed, minRanks: 3}).
		row("recursive_doubling", allgatherDoubling, when{is: powerOfTwo, minRanks: 4, maxTotal: 512 * kib}).
		row("bruck", allgatherBruck, when{minRanks: 4, maxTotal: 80 * kib}).
		row("ring", allgatherRing, when{})
	alltoalls.of(Alltoall).
		row("combining", alltoallCombining, when{needs: local | blocking, is: oversubscribed, minRanks: 3, maxBytes: 512}).
		row("bruck", alltoallBruck, when{minRanks: 8, maxBytes: 256}).
		row("pairwise", alltoallPairwise, when{isNot: local | oversubscribed, minBytes: 32 * kib}).
		row("scattered", alltoallScattered, when{})
}
