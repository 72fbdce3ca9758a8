package main

// A family is tests that the help and the manual list together.
type family struct {
	name  string
	tests []*test
}

// families is the table of all tests. ../twin/tests.c has the same rows.
var families = []family{
	{"start-up", []*test{
		{"init", "Init", anyRanks, startUpKind, 0, contiguous, defaults{}, fixed(0), nil},
	}},
	{"point to point", []*test{
		{"latency", "Latency", onePair, latencyKind, 1, contiguous, latencyDefaults, fixed(2), pingPong},
		{"multi_lat", "Multi Latency", pairs, latencyKind, 1, contiguous, latencyDefaults, fixed(2), pingPong},
		{"bw", "Bandwidth", onePair, bandwidthKind, 1, contiguous, bandwidthDefaults, perSlot(1), stream(immediate)},
		{"stream", "Bandwidth", onePair, bandwidthKind, 1, contiguous, bandwidthDefaults, perSlot(1), stream(immediate)},
		{"bw_blocking", "Blocking Bandwidth", onePair, bandwidthKind, 1, contiguous, bandwidthDefaults, perSlot(1), blockingStream},
		{"bibw", "Bi-Directional Bandwidth", onePair, bandwidthKind, 1, contiguous, bandwidthDefaults, perSlot(2), twoStreams(immediate)},
		{"mbw_mr", "Multiple Bandwidth / Message Rate", pairs, bandwidthKind, 1, contiguous, bandwidthDefaults, perSlot(1), stream(immediate)},
		{"exchange", "Exchange Latency", onePair, latencyKind, 1, contiguous, latencyDefaults, fixed(2), exchange},
		{"halo", "Halo Exchange", anyRanks, latencyKind, 1, contiguous, collectiveDefaults, fixed(5), halo},
	}},
	{"persistent", []*test{
		{"latency_persistent", "Persistent Latency", onePair, latencyKind, 1, contiguous, latencyDefaults, fixed(2), persistentPingPong},
		{"bw_persistent", "Persistent Bandwidth", onePair, bandwidthKind, 1, contiguous, bandwidthDefaults, perSlot(1), stream(persistent)},
		{"bibw_persistent", "Persistent Bi-Directional Bandwidth", onePair, bandwidthKind, 1, contiguous, bandwidthDefaults, perSlot(2), twoStreams(persistent)},
	}},
	{"strided", []*test{
		{"latency_strided", "Strided Latency", onePair, latencyKind, 1, vector, collectiveDefaults, fixed(2), stridedPingPong},
		{"bw_strided", "Strided Bandwidth", onePair, bandwidthKind, 1, vector, stridedDefaults, perSlot(1), stream(strided)},
		{"bibw_strided", "Strided Bi-Directional Bandwidth", onePair, bandwidthKind, 1, vector, stridedDefaults, perSlot(2), twoStreams(strided)},
	}},
	{"arrays", []*test{
		{"face_x", "X Face Latency", onePair, latencyKind, floatSize, square, faceDefaults, faceBuffers, facePingPong(0)},
		{"face_y", "Y Face Latency", onePair, latencyKind, floatSize, square, faceDefaults, faceBuffers, facePingPong(1)},
		{"face_z", "Z Face Latency", onePair, latencyKind, floatSize, square, faceDefaults, faceBuffers, facePingPong(2)},
		{"column", "Column Latency", onePair, latencyKind, floatSize, line, columnDefaults, columnBuffers, columnPingPong},
		{"transpose", "Transpose Latency", anyRanks, collectiveKind, floatSize, square, collectiveDefaults, perRank(4, 0), transpose},
		{"halo_3d", "3-D Halo Exchange", anyRanks, latencyKind, floatSize, square, faceDefaults, haloBuffers, halo3D},
	}},
	{"one-sided", []*test{
		{"put_latency", "Put Latency", onePair, oneSidedKind, 1, contiguous, latencyDefaults, fixed(1), put},
		{"get_latency", "Get Latency", onePair, oneSidedKind, 1, contiguous, latencyDefaults, fixed(1), get},
		{"acc_latency", "Accumulate Latency", onePair, oneSidedKind, floatSize, contiguous, latencyDefaults, fixed(1), accumulate},
		{"fop_latency", "FetchAndOp Latency", onePair, oneSidedKind, 0, contiguous, latencyDefaults, fixed(0), fetchAndAdd},
		{"cas_latency", "CompareAndSwap Latency", onePair, oneSidedKind, 0, contiguous, latencyDefaults, fixed(0), compareAndSwap},
		{"put_bw", "Put Bandwidth", onePair, oneSidedBandwidthKind, 1, contiguous, bandwidthDefaults, perSlot(1), putStream},
		{"get_bw", "Get Bandwidth", onePair, oneSidedBandwidthKind, 1, contiguous, bandwidthDefaults, perSlot(1), getStream},
		{"put_bibw", "Put Bi-Directional Bandwidth", onePair, bandwidthKind, 1, contiguous, bandwidthDefaults, perSlot(2), twoPutStreams},
	}},
	{"collectives", collectives},
	{"non-blocking collectives", nonBlocking(collectives)},
	{"neighbourhood", neighborhood},
	{"non-blocking neighbourhood", nonBlocking(neighborhood)},
	{"cluster", []*test{
		{"all_pairs", "All Pairs", anyRanks, allPairsKind, 1, contiguous, allPairsDefaults, fixed(2), nil},
	}},
	{"files", []*test{ // last, so that a bad -dir costs "all" no other result
		{"file_write", "File Write Bandwidth", anyRanks, fileKind, 1, contiguous, fileDefaults, fixed(2), fileWrite},
	}},
}

var collectives = []*test{
	collective("barrier", "Barrier", 0, fixed(0), barrier),
	collective("bcast", "Broadcast", 1, fixed(1), bcast),
	collective("gather", "Gather", 1, atRoot, gather),
	collective("gatherv", "Gatherv", 1, atRoot, gatherv),
	collective("scatter", "Scatter", 1, atRoot, scatter),
	collective("scatterv", "Scatterv", 1, atRoot, scatterv),
	collective("allgather", "Allgather", 1, perRank(1, 1), allgather),
	collective("allgatherv", "Allgatherv", 1, perRank(1, 1), allgatherv),
	collective("alltoall", "All-to-All", 1, perRank(2, 0), alltoall),
	collective("alltoallv", "All-to-Allv", 1, perRank(2, 0), alltoallv),
	collective("alltoallw", "All-to-Allw", 1, perRank(2, 0), alltoallw),
	collective("reduce", "Reduce", floatSize, fixed(2), reduce),
	collective("allreduce", "Allreduce", floatSize, fixed(2), allreduce),
	collective("reduce_scatter", "Reduce_scatter", floatSize, fixed(2), reduceScatter),
	collective("reduce_scatter_block", "Reduce_scatter_block", floatSize, fixed(2), reduceScatterBlock),
	collective("scan", "Scan", floatSize, fixed(2), scan),
	collective("exscan", "Exscan", floatSize, fixed(2), exscan),
}

var neighborhood = []*test{
	collective("neighbor_allgather", "Neighborhood Allgather", 1, fixed(3), neighborAllgather),
	collective("neighbor_alltoall", "Neighborhood All-to-All", 1, fixed(4), neighborAlltoall),
	collective("neighbor_alltoallv", "Neighborhood All-to-Allv", 1, fixed(4), neighborAlltoallv),
	collective("neighbor_alltoallw", "Neighborhood All-to-Allw", 1, fixed(4), neighborAlltoallw),
}

func collective(name, title string, element int, buffers need, workload func(*job, int) *workload) *test {
	return &test{name, title + " Latency", anyRanks, collectiveKind, element, contiguous, collectiveDefaults, buffers, workload}
}

// nonBlocking returns a test of the non-blocking form of each collective.
func nonBlocking(blocking []*test) (derived []*test) {
	for _, b := range blocking {
		t := *b
		t.name, t.title, t.kind = "i"+b.name, "Non-blocking "+b.title, overlapKind
		t.workload = func(j *job, size int) *workload { return b.workload(j, size).withOverlap() }
		derived = append(derived, &t)
	}
	return derived
}

// tests is the rows of all families.
var tests = func() (all []*test) {
	for _, f := range families {
		all = append(all, f.tests...)
	}
	return all
}()
