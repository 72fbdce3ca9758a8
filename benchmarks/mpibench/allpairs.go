package main

import (
	"fmt"
	"math"

	"github.com/mpigo/mpigo/mpi"
)

// A linkTime is how long one host takes to send another a message and get an empty reply, in µs.
type linkTime struct {
	iterations       int
	avg, least, most float64
	percentiles      Percentiles
}

// allPairs times every ordered pair of hosts, by the first rank of each.
func (o *options) allPairs(s *session, p *printer, world *mpi.Comm) error {
	onHost, err := ranksLed(world, mpi.SameHost)
	if err != nil {
		return err
	}
	return among(world, onHost > 0, func(hosts *mpi.Comm) error {
		names, err := mpi.GatherValue(hosts, hosts.Hostname(), root)
		if err != nil {
			return err
		}
		j, labels := o.newJob(s, p, hosts, hosts), distinct(names)
		for _, size := range o.sizes {
			times, err := j.timeLinks(size)
			if err == nil && j.rank == root {
				err = j.printLinks(size, labels, times)
			}
			if err != nil {
				return fmt.Errorf("%s of %d bytes: %w", o.test.name, size, err)
			}
		}
		return nil
	})
}

// distinct numbers the hosts that share a name.
func distinct(names []string) (labels []string) {
	seen := map[string]int{}
	for _, name := range names {
		if seen[name]++; seen[name] > 1 {
			name = fmt.Sprint(name, "#", seen[name])
		}
		labels = append(labels, word(name))
	}
	return labels
}

// timeLinks returns the times to the root, by sender and then by receiver. Pairs that run at once may slow each
// other, so those that seem slow are timed again while the rest are idle, and their better time counts.
func (j *job) timeLinks(size int) ([]linkTime, error) {
	var all []linkTime
	if j.rank == root {
		all = make([]linkTime, j.ranks*j.ranks)
	}
	mine, limit := make([]linkTime, j.ranks), math.Inf(-1)
	for range 2 {
		if err := j.meetAll(size, mine, limit); err != nil {
			return nil, err
		}
		if err := mpi.Gather(j.team, mine, all, root); err != nil {
			return nil, err
		}
		if j.rank == root {
			limit = slowFactor * medians(all, j.ranks).usual()
		}
		var err error
		if limit, err = mpi.BcastValue(j.team, limit, root); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func medians(times []linkTime, hosts int) matrix {
	m := matrix{hosts, make([]float64, len(times))}
	for i, t := range times {
		m.times[i] = t.percentiles.P50
	}
	return m
}

// meetAll times this host's links whose time so far is above the limit. In each round a host is in at most one pair.
func (j *job) meetAll(size int, mine []linkTime, limit float64) error {
	for round := range j.ranks {
		if err := j.team.Barrier(); err != nil {
			return err
		}
		peer := (round - j.rank + j.ranks) % j.ranks
		if peer == j.rank {
			continue
		}
		j.arena.used = 0
		out, in := j.message(size, j.rank, 0), j.message(size, peer, 0)
		send := func() error {
			if old := mine[peer]; old.percentiles.P50 > limit {
				t, err := j.timeLink(out, peer)
				if err != nil {
					return err
				}
				if old.iterations == 0 || t.percentiles.P50 < old.percentiles.P50 {
					mine[peer] = t
				}
			}
			return mpi.Send[byte](j.team, nil, peer, releaseTag)
		}
		if err := lowerFirst(j.rank, peer, send, func() error { return j.reply(in) })(); err != nil {
			return err
		}
	}
	return nil
}

// timeLink sends the block to a peer that is in reply.
func (j *job) timeLink(out block, peer int) (linkTime, error) {
	c := j.givenCounts(len(out.data))
	if j.duration > 0 {
		c.iterations = maxSamples
	}
	var samples []float64
	total := 0.0
	for i := 0; len(samples) < min(c.iterations, maxSamples); i++ {
		if j.duration > 0 && total >= micros(j.duration) && len(samples) >= minIterations {
			break
		}
		if i == 0 || j.validate {
			out.fill(i)
		}
		start := j.now()
		if err := mpi.Send(j.team, out.data, peer, dataTag); err != nil {
			return linkTime{}, err
		}
		if _, err := mpi.Recv[byte](j.team, nil, peer, replyTag); err != nil {
			return linkTime{}, err
		}
		if spent := micros(j.now() - start); i >= c.warmUp {
			samples, total = append(samples, spent), total+spent
		}
	}
	if total == 0 && j.simulated != nil {
		return linkTime{}, errNoTime
	}
	percentiles := newPercentiles(samples)
	return linkTime{len(samples), total / float64(len(samples)), samples[0], samples[len(samples)-1], *percentiles}, nil
}

// reply answers the messages of the block's sender, until that releases it.
func (j *job) reply(in block) error {
	in.spoil(0)
	for i := 0; ; i++ {
		status, err := mpi.Recv(j.team, in.data, in.sender, mpi.AnyTag)
		switch {
		case err != nil:
		case status.Tag == releaseTag && (i == 0 || j.validate):
			return nil
		case status.Tag == releaseTag:
			return in.check(0)
		case j.validate:
			err = in.check(i)
		}
		if err == nil {
			err = mpi.Send[byte](j.team, nil, in.sender, replyTag)
		}
		if err != nil {
			return err
		}
	}
}

func (j *job) printLinks(size int, labels []string, times []linkTime) error {
	d := diagnose(medians(times, j.ranks))
	for from, to := range d.links() {
		t := times[from*j.ranks+to]
		if err := j.printer.print(j.options, result{
			Test: j.test.name, Ranks: 2, Bytes: size, Iterations: t.iterations, Avg: t.avg, Min: t.least, Max: t.most,
			Rate: newRate(size, t.avg), Percentiles: &t.percentiles, Link: &Link{labels[from], labels[to], d.blame(from, to, labels)},
		}); err != nil {
			return err
		}
	}
	for _, sentence := range d.sentences(labels) {
		if err := j.printer.note("At %d bytes, %s.", size, sentence); err != nil {
			return err
		}
	}
	return nil
}
