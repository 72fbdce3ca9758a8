package main

import (
	"cmp"
	"fmt"

	"github.com/mpigo/mpigo/mpi"
)

// A linkTime is how long one host takes to send another a message and get an empty reply, in µs.
type linkTime struct {
	iterations       int
	avg, least, most float64
	percentiles      Percentiles
	alone            bool // no other pair ran meanwhile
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

// retimedPerHost bounds the links that are timed alone, so that a run's time stays linear in the hosts.
const retimedPerHost = 16

// timeLinks returns the times to the root, by sender and then by receiver. Pairs that run at once may slow each
// other, so the slowest links are then timed again, one at a time.
func (j *job) timeLinks(size int) (all []linkTime, err error) {
	mine := make([]linkTime, j.ranks)
	if j.rank == root {
		all = make([]linkTime, j.ranks*j.ranks)
	}
	for round := range j.ranks { // in which a host is in at most one pair
		peer := (round - j.rank + j.ranks) % j.ranks
		lower, upper := min(j.rank, peer), max(j.rank, peer)
		if err := j.timeInTurn(size, mine, link{lower, upper}, link{upper, lower}); err != nil {
			return nil, err
		}
	}
	if err := mpi.Gather(j.team, mine, all, root); err != nil {
		return nil, err
	}
	var suspects []link
	if j.rank == root {
		m := medians(all, j.ranks)
		suspects = m.slowest(m.percentile(usualPercentile, nil), nil)
		suspects = suspects[:min(len(suspects), retimedPerHost*j.ranks)]
	}
	if suspects, err = mpi.BcastValue(j.team, suspects, root); err != nil {
		return nil, err
	}
	for _, l := range suspects {
		if err := j.timeInTurn(size, mine, l); err != nil {
			return nil, err
		}
		if l.From == j.rank {
			mine[l.To].alone = true
		}
	}
	return all, mpi.Gather(j.team, mine, all, root)
}

func medians(times []linkTime, hosts int) matrix {
	m := matrix{hosts, make([]float64, len(times)), make([]bool, len(times))}
	for i, t := range times {
		m.times[i], m.alone[i] = t.percentiles.P50, t.alone
	}
	return m
}

// timeInTurn is a collective. After a barrier it times those of the links that this host is an end of.
func (j *job) timeInTurn(size int, mine []linkTime, links ...link) error {
	err := j.team.Barrier()
	for _, l := range links {
		j.arena.used = 0
		switch {
		case err != nil || l.From == l.To:
		case l.From == j.rank:
			mine[l.To], err = j.timeLink(j.message(size, l.From, 0), l.To)
		case l.To == j.rank:
			err = j.reply(j.message(size, l.From, 0))
		}
	}
	return err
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
		if j.validate {
			if _, err := mpi.Recv[byte](j.team, nil, peer, replyTag); err != nil { // it has checked the data
				return linkTime{}, err
			}
		}
	}
	if total == 0 && j.simulated != nil {
		return linkTime{}, errNoTime
	}
	percentiles := newPercentiles(samples)
	t := linkTime{len(samples), total / float64(len(samples)), samples[0], samples[len(samples)-1], *percentiles, false}
	return t, mpi.Send[byte](j.team, nil, peer, releaseTag)
}

// reply answers the messages of the block's sender, until that releases it.
func (j *job) reply(in block) error {
	in.spoil(0)
	for i := 0; ; i++ {
		status, err := mpi.Recv(j.team, in.data, in.sender, mpi.AnyTag)
		switch {
		case err != nil || status.Tag == releaseTag && j.validate:
			return err
		case status.Tag == releaseTag:
			return in.check(0)
		}
		err = mpi.Send[byte](j.team, nil, in.sender, replyTag)
		if err == nil && j.validate {
			err = cmp.Or(in.check(i), mpi.Send[byte](j.team, nil, in.sender, replyTag))
		}
		if err != nil {
			return err
		}
	}
}

func (j *job) printLinks(size int, labels []string, times []linkTime) error {
	d := diagnose(medians(times, j.ranks))
	for l := range d.links(nil) {
		t := times[d.index(l)]
		if err := j.printer.print(j.options, result{
			Test: j.test.name, Ranks: 2, Bytes: size, Iterations: t.iterations, Avg: t.avg, Min: t.least, Max: t.most,
			Rate: newRate(size, t.avg), Percentiles: &t.percentiles, Link: &Link{labels[l.From], labels[l.To], d.blame(l, labels)},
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
