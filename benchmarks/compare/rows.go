package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/benchmarks/internal/ladder"
)

// A way is how our ranks are connected.
type way string

const (
	goroutines way = "goroutines"
	shm        way = "shm"
	tcp        way = "tcp"
	ofi        way = "ofi" // libfabric's provider tcp;ofi_rxm, which only -ofi runs
)

var ways = []way{goroutines, shm, tcp}

// ofPeers is the way that the peers take against w: TCP where we do, and otherwise shared memory.
func (w way) ofPeers() way {
	if w == goroutines {
		return shm
	}
	return w
}

// A job is a test and its ranks, at any size.
type job struct {
	test   string // of mpibench, or one of the two below
	ranks  int
	posted int
	sweep  bool
	byHand bool // held against our own packing by hand, in place of the peers

	delivered bool // held only against the tunings whose flush waits until the target has the data
}

const (
	launchTest = "launch" // one barrier, with the whole command timed from outside
	cgTest     = "cg"     // ../cg, which has no twin
)

// needsOwnLaunch tells the jobs that a server cannot run.
func (j job) needsOwnLaunch() bool {
	return j.test == launchTest || j.test == cgTest || j.test == "init"
}

func (j job) isOneSided() bool { return slices.Contains(oneSidedTests, j.test) }

// A metric is a column of mpibench's CSV.
type metric string

const (
	average metric = "avg_us"
	pure    metric = "pure_us"
	overlap metric = "overlap_percent"
)

// A row is one figure of every system.
type row struct {
	job
	label  string
	way    way
	size   int
	metric metric
	target float64 // the ratio to reach, or 0 for none
}

// name is what -only matches, such as latency/shm/8/posted=10.
func (r row) name() string {
	name := fmt.Sprintf("%s/%s/%d", r.test, r.way, r.size)
	if r.ranks != 2 {
		name += fmt.Sprintf("/ranks=%d", r.ranks)
	}
	if r.posted > 0 {
		name += fmt.Sprintf("/posted=%d", r.posted)
	}
	if r.metric != average {
		word, _, _ := strings.Cut(string(r.metric), "_")
		name += "/" + word
	}
	if r.byHand {
		name += "/by-hand"
	}
	if r.delivered {
		name += "/delivered"
	}
	if r.sweep {
		name += "/sweep"
	}
	return name
}

const (
	kib = 1 << 10
	mib = 1 << 20
)

// targets lists the ways in which a work is run, with the ratio to reach in each.
type targets map[way]float64

func inEachWay(inProcess, overShm, overTCP float64) targets {
	return targets{goroutines: inProcess, shm: overShm, tcp: overTCP}
}

// allAt returns the same ways with one ratio.
func (t targets) allAt(ratio float64) targets {
	all := targets{}
	for way := range t {
		all[way] = ratio
	}
	return all
}

type work struct {
	label string
	job
	size    int
	metric  metric
	targets targets
}

func on(test string, ranks int) job { return job{test: test, ranks: ranks} }

var noTargets = inEachWay(0, 0, 0)

var works = slices.Concat(contiguousWorks, oneSidedWorks, viewWorks, overPackingByHand(viewWorks))

var contiguousWorks = []work{
	{"8 B ping-pong, one way", on("latency", 2), 8, average, inEachWay(0.9, 1, 1)},
	{"1 KiB ping-pong, one way", on("latency", 2), kib, average, inEachWay(0.9, 1, 1)},
	{"64 KiB ping-pong, one way", on("latency", 2), 64 * kib, average, inEachWay(0.5, 0.8, 1)},
	{"1 MiB ping-pong, one way", on("latency", 2), mib, average, inEachWay(0.5, 0.8, 1)},
	{"8 B stream of Send, per message", on("bw_blocking", 2), 8, average, inEachWay(0.8, 0.9, 0.3)},
	{"8 B stream of Isend, per message", on("bw", 2), 8, average, inEachWay(0.8, 0.9, 0.3)},
	{"8 B stream of Isend from 64 buffers, per message", on("stream", 2), 8, average, inEachWay(0.8, 0.9, 0.3)},
	{"1 MiB stream of Isend, per message", on("bw", 2), mib, average, noTargets},
	{"8 B exchange", on("exchange", 2), 8, average, inEachWay(0.9, 1, 1)},
	{"4 KiB exchange", on("exchange", 2), 4 * kib, average, inEachWay(0.9, 1, 1)},
	{"4 KiB halo", on("halo", 2), 4 * kib, average, noTargets},
	{"256 KiB halo", on("halo", 2), 256 * kib, average, inEachWay(0.8, 1, 1)},
	{"8 B allreduce", on("allreduce", 2), 8, average, inEachWay(0.8, 0.9, 1)},
	{"1 MiB allreduce", on("allreduce", 2), mib, average, inEachWay(0.5, 0.9, 0.9)},
	{"64 KiB allgather", on("allgather", 2), 64 * kib, average, inEachWay(0.8, 1, 1)},
	{"barrier", on("barrier", 2), 0, average, inEachWay(0.8, 0.9, 1)},
	{"8 B iallreduce and wait", on("iallreduce", 2), 8, pure, inEachWay(0.8, 0.8, 1)},
	{"1 MiB iallreduce and wait", on("iallreduce", 2), mib, pure, noTargets},
	{"1 MiB iallreduce, overlap in %", on("iallreduce", 2), mib, overlap, noTargets},
	{"8 B ping-pong, 10 receives posted", job{test: "latency", ranks: 2, posted: 10}, 8, average, noTargets},
	{"8 B ping-pong, 10,000 receives posted", job{test: "latency", ranks: 2, posted: 10_000}, 8, average, noTargets},
	{"8 B ping-pong, 14 ranks idle", on("latency", 16), 8, average, noTargets},
	{"8 B allreduce", on("allreduce", 16), 8, average, targets{shm: 0}},
	{"8 B allreduce", on("allreduce", 64), 8, average, targets{goroutines: 0.05}},
	{"8 B allgather", on("allgather", 64), 8, average, targets{goroutines: 0}},
	{"1 KiB halo", on("halo", 64), kib, average, targets{goroutines: 0}},
	{"launch, barrier and exit", on(launchTest, 64), 0, average, targets{goroutines: 0}},
	{"NAS CG class A", on(cgTest, 1), 0, average, targets{goroutines: 0}},
	{"NAS CG class A", on(cgTest, 2), 0, average, targets{goroutines: 0}},
	{"NAS CG class A", on(cgTest, 64), 0, average, targets{goroutines: 0}},
}

var oneSidedWorks = []work{
	{"8 B Put and Flush", on("put_latency", 2), 8, average, inEachWay(0.5, 0.5, 1)},
	{"8 B Put and Flush, peers whose flush waits", job{test: "put_latency", ranks: 2, delivered: true}, 8, average, targets{tcp: 1}},
	{"8 B Get and Flush", on("get_latency", 2), 8, average, inEachWay(0.5, 0.5, 1)},
	{"FetchAndOp and Flush", on("fop_latency", 2), 0, average, inEachWay(0.5, 0.5, 1)},
	{"1 MiB Put and Flush", on("put_latency", 2), mib, average, inEachWay(1, 1, 1)},
}

// ofiWorks are those of -ofi. Nine tenths of a bandwidth is 1.11 times the time.
var ofiWorks = []work{
	{"8 B ping-pong, one way", on("latency", 2), 8, average, targets{ofi: 1.25}},
	{"8 KiB ping-pong, one way", on("latency", 2), 8 * kib, average, targets{ofi: 0}},
	{"64 KiB ping-pong, one way", on("latency", 2), 64 * kib, average, targets{ofi: 0}},
	{"1 MiB ping-pong, one way", on("latency", 2), mib, average, targets{ofi: 0}},
	{"8 B stream of Isend, per message", on("bw", 2), 8, average, targets{ofi: 0}},
	{"1 MiB stream of Isend, per message", on("bw", 2), mib, average, targets{ofi: 1.11}},
}

const floatSize = 8

// The size of a test of views is that of one message.
var viewWorks = []work{
	{"x face of 128³, contiguous, one way", on("face_x", 2), 128 * 128 * floatSize, average, inEachWay(0.7, 1, 0)},
	{"y face of 128³, 128 rows, one way", on("face_y", 2), 128 * 128 * floatSize, average, inEachWay(0.7, 1, 0)},
	{"z face of 128³, single elements, one way", on("face_z", 2), 128 * 128 * floatSize, average, inEachWay(0.7, 1, 0)},
	{"column of 64², one way", on("column", 2), 64 * floatSize, average, noTargets},
	{"column of 4,096², one way", on("column", 2), 4096 * floatSize, average, inEachWay(0.7, 1, 0)},
	{"transpose of 1,024²", on("transpose", 2), 512 * 512 * floatSize, average, inEachWay(0.7, 1, 0)},
	{"3-D halo of 32³", on("halo_3d", 64), 32 * 32 * floatSize, average, targets{goroutines: 0.2}},
}

// overPackingByHand returns the same works, with the target that a view is never the slower.
func overPackingByHand(views []work) (byHand []work) {
	for _, w := range views {
		w.label, w.byHand, w.targets = w.label+", view over packing by hand", true, w.targets.allAt(1)
		byHand = append(byHand, w)
	}
	return byHand
}

// briefWorks are what -brief adds to the table and the suite, so that no test goes unchecked in any system.
var briefWorks = []work{
	{"3-D halo of 8³", on("halo_3d", 4), 8 * 8 * floatSize, average, targets{goroutines: 0, shm: 0}},
	{"8 B streams of two pairs", on("mbw_mr", 4), 8, average, targets{goroutines: 0, shm: 0}},
	{"8 B ping-pong of two pairs", on("multi_lat", 4), 8, average, targets{goroutines: 0, shm: 0}},
	{"8 B ping-pong, 1 rank idle", on("latency", 3), 8, average, targets{goroutines: 0, shm: 0}},
	{"start-up", on("init", 2), 0, average, noTargets},
}

// sweepTarget is the ratio that no cell of the sweep should pass.
const sweepTarget = 1.25

// meanTargets are for the geometric mean of the sweep's ratios.
var meanTargets = inEachWay(0.7, 0.9, 0.9)

var sweepTests = []struct {
	name    string
	element int
}{
	{"latency", 1}, {"bw", 1}, {"bibw", 1}, {"halo", 1},
	{"bcast", 1}, {"reduce", 8}, {"allreduce", 8}, {"allgather", 1}, {"alltoall", 1},
}

// briefly returns the works of -brief.
func briefly() (brief []work) {
	for _, w := range slices.Concat(works, briefWorks, suiteWorks(2*kib)) {
		if w.test == cgTest {
			w.label = "NAS CG class S"
		}
		if w.test == "bw" && w.size == mib { // filling and checking a window of these takes seconds
			w.label, w.size = "64 KiB stream of Isend, per message", 64*kib
		}
		if w.test == "column" && w.size > kib { // each rank would first have to touch 128 MiB
			w.label, w.size = strings.Replace(w.label, "4,096", "1,024", 1), 1024*floatSize
		}
		brief = append(brief, w)
	}
	return brief
}

func (s settings) rows() []row {
	chosen, ways := works, ways
	switch {
	case s.ofi:
		chosen, ways = ofiWorks, []way{ofi}
	case s.brief:
		chosen = briefly()
	case s.suite:
		chosen = slices.Concat(works, suiteWorks(8, 64*kib))
	}
	var rows []row
	for _, way := range ways {
		for _, w := range chosen {
			if target, ok := w.targets[way]; ok {
				rows = append(rows, row{w.job, w.label, way, w.size, w.metric, target})
			}
		}
	}
	if s.sweep {
		rows = append(rows, sweepRows()...)
	}
	if s.baseline != "" {
		rows = slices.DeleteFunc(rows, func(r row) bool { return r.byHand })
	}
	if s.baseline != "" || s.brief { // the targets are for ratios to the peers, from runs of some length
		for i := range rows {
			rows[i].target = 0
		}
	}
	return slices.DeleteFunc(rows, func(r row) bool {
		return !s.only.MatchString(r.name()) && (r.sweep || !s.only.MatchString(r.label+" "+string(r.way)))
	})
}

func sweepRows() (rows []row) {
	for _, test := range sweepTests {
		for _, way := range ways {
			for _, size := range ladder.Sizes(1, 4*mib, test.element, true) {
				label := sizeName(size) + " " + test.name
				rows = append(rows, row{job{test: test.name, ranks: 2, sweep: true}, label, way, size, average, sweepTarget})
			}
		}
	}
	return rows
}

// sizeName is exact, because the sizes just above a power of two are the telling ones.
func sizeName(size int) string {
	switch {
	case size >= mib && size%(mib/2) == 0:
		return fmt.Sprintf("%g MiB", float64(size)/mib)
	case size >= kib && size%(kib/2) == 0:
		return fmt.Sprintf("%g KiB", float64(size)/kib)
	case size > kib && size%kib <= 8:
		return fmt.Sprintf("%s+%d", sizeName(size-size%kib), size%kib)
	}
	return fmt.Sprintf("%d B", size)
}
