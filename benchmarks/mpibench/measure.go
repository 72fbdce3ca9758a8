package main

import (
	"cmp"
	"errors"
	"math"
	"time"

	"github.com/mpigo/mpigo/mpi"
)

// minIterations is the fewest that -t chooses.
const minIterations = 3

// maxSamples is the most iterations that percentiles are taken from.
const maxSamples = 100_000

var errNoTime = errors.New("it takes no time on the simulated platform; give that a latency and a bandwidth, or memory_latency and memory_bandwidth")

// A timing is what one rank spent in a number of iterations.
type timing struct{ total, computing time.Duration }

func (j *job) measure(w *workload, size int) (result, error) {
	j.round++
	w.fill(j.round)
	c, err := j.counts(w, size)
	if err != nil {
		return result{}, err
	}
	t, err := j.timed(w, c)
	if err != nil {
		return result{}, err
	}
	var r result
	if j.test.kind == overlapKind {
		r, err = j.measureOverlap(w, size, c, t.total/time.Duration(c.iterations))
	} else {
		r, err = j.summarize(size, c.iterations, micros(t.total)/float64(c.iterations)/float64(w.operations))
	}
	if err != nil {
		return r, err
	}
	if j.test.kind.rate {
		if r.Avg == 0 && j.simulated != nil {
			return r, errNoTime
		}
		r.Rate = newRate(size, r.Avg)
	}
	if j.percentiles {
		r.Percentiles, err = j.measurePercentiles(w, min(c.iterations, maxSamples))
	}
	return r, err
}

// measurePercentiles runs w again and reads the clock after each iteration, which would have changed the average.
// An iteration's time is the mean over the ranks.
func (j *job) measurePercentiles(w *workload, iterations int) (*Percentiles, error) {
	samples := make([]float64, iterations)
	w.samples = samples[:0]
	if _, err := j.timed(w, counts{iterations: iterations}); err != nil {
		return nil, err
	}
	if j.rank >= j.timers() {
		clear(samples)
	}
	err := mpi.Allreduce(j.team, samples, samples, mpi.Sum)
	for i := range samples {
		samples[i] /= float64(j.timers() * w.operations)
	}
	return newPercentiles(samples), err
}

// measureOverlap runs w again, with as much work as the bare operation took on this rank.
func (j *job) measureOverlap(w *workload, size int, c counts, pure time.Duration) (result, error) {
	w.compute = pure
	t, err := j.timed(w, c)
	if err != nil {
		return result{}, err
	}
	r, err := j.summarize(size, c.iterations, micros(t.total)/float64(c.iterations))
	if err != nil {
		return result{}, err
	}
	sums := []float64{micros(t.computing) / float64(c.iterations), micros(pure)}
	err = mpi.Allreduce(j.team, sums, sums, mpi.Sum)
	if sums[1] == 0 && j.simulated != nil {
		return r, cmp.Or(err, errNoTime)
	}
	r.Overlap = newOverlap(r.Avg, sums[0]/float64(j.ranks), sums[1]/float64(j.ranks))
	return r, err
}

func (j *job) counts(w *workload, size int) (c counts, err error) {
	if j.duration == 0 {
		return j.givenCounts(size), nil
	}
	c.warmUp = max(j.warmUp, 0)
	c.iterations, err = j.trial(w)
	return c, err
}

// givenCounts returns those of -i and -x, or else the test's own.
func (j *job) givenCounts(size int) counts {
	c := j.test.defaults.small
	if size > largeAbove {
		c = j.test.defaults.large
	}
	if j.iterations != unset {
		c.iterations = j.iterations
	}
	if j.warmUp != unset {
		c.warmUp = j.warmUp
	}
	return c
}

// trial finds the iterations that fill the duration of -t, and serves as the
// warm-up. It goes by the fastest of at least two batches, since the first may
// open connections and any may be interrupted.
func (j *job) trial(w *workload) (int, error) {
	fastest := math.Inf(1)
	for batch := 0; ; batch++ {
		n, start := 1<<max(batch-1, 0), j.now()
		if _, err := j.repeat(w, n); err != nil {
			return 0, err
		}
		slowest, err := mpi.AllreduceValue(j.team, j.now()-start, mpi.Max)
		if err != nil {
			return 0, err
		}
		if slowest == 0 && j.simulated != nil { // no number would fill it
			return minIterations, nil
		}
		fastest = min(fastest, float64(max(slowest, 1))/float64(n))
		if fit := min(float64(j.duration)/fastest, maxIterations); batch > 0 && float64(8*n) >= fit {
			return max(int(fit), minIterations), nil
		}
	}
}

// timed warms up, times the iterations, and checks that they delivered the data.
func (j *job) timed(w *workload, c counts) (timing, error) {
	if _, err := j.repeat(w, c.warmUp); err != nil {
		return timing{}, err
	}
	w.spoil(j.round)
	if err := j.team.Barrier(); err != nil {
		return timing{}, err
	}
	t, err := j.repeat(w, c.iterations)
	if err != nil {
		return timing{}, err
	}
	return t, w.check(j.round)
}

func (j *job) repeat(w *workload, n int) (timing, error) {
	if m := j.test.kind.method; j.validate || m == overlapped || m == eachCall && !j.backToBack {
		return j.repeatApart(w, n)
	}
	total, err := j.repeatTogether(w, n)
	return timing{total: total}, err
}

func (j *job) repeatTogether(w *workload, n int) (time.Duration, error) {
	if j.test.kind.method == underLock {
		return j.epoch(w, n)
	}
	return w.loop(n)
}

// loop reads the clock only around all n iterations, since a read takes longer than some of them.
func (w *workload) loop(n int) (time.Duration, error) {
	if w.samples != nil {
		return w.sample(n)
	}
	start := w.now()
	for range n {
		if err := w.iterate(); err != nil {
			return 0, err
		}
	}
	return w.now() - start, nil
}

// sample is loop, but notes the time of each iteration.
func (w *workload) sample(n int) (time.Duration, error) {
	start := w.now()
	last := start
	for range n {
		if err := w.iterate(); err != nil {
			return 0, err
		}
		now := w.now()
		w.samples, last = append(w.samples, micros(now-last)), now
	}
	return last - start, nil
}

// repeatApart times each iteration alone. The barrier keeps one from running
// into the next, and keeps other ranks' filling and checking out of the time.
func (j *job) repeatApart(w *workload, n int) (t timing, err error) {
	for range n {
		if j.validate {
			j.round++
			w.fill(j.round)
		}
		if err := j.team.Barrier(); err != nil {
			return t, err
		}
		spent, err := j.repeatTogether(w, 1)
		t.total += spent
		t.computing += w.computed
		if err == nil && j.validate {
			err = w.check(j.round)
		}
		if err != nil {
			return t, err
		}
	}
	return t, nil
}

// timers returns how many of the ranks have a time, which are the first.
func (j *job) timers() int {
	if j.test.kind.lowerHalf {
		return j.ranks / 2
	}
	return j.ranks
}

// summarize combines the ranks' times for one operation.
func (j *job) summarize(size, iterations int, mine float64) (result, error) {
	timers, total, extremes := j.timers(), []float64{mine}, []float64{mine, -mine}
	if j.rank >= timers {
		total[0], extremes[0], extremes[1] = 0, math.Inf(-1), math.Inf(-1)
	}
	if err := mpi.Allreduce(j.team, total, total, mpi.Sum); err != nil {
		return result{}, err
	}
	err := mpi.Allreduce(j.team, extremes, extremes, mpi.Max)
	return result{
		Test: j.test.name, Ranks: j.world.Size(), Bytes: size, Iterations: iterations,
		Avg: total[0] / float64(timers), Min: -extremes[1], Max: extremes[0],
	}, err
}
