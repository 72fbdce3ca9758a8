package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/mpi"
)

type message struct {
	payload
	source, dest, tag int
}

// An inbox holds the messages that a rank has yet to receive, in each sender's order.
type inbox []message

var errOvertaken = fmt.Errorf("%w: a message has overtaken another", errWrong)

// take checks what a receive has got against the earliest message that it could match. The error is
// errOvertaken if it is a later one, whole.
func (in *inbox) take(anyTag bool, status mpi.Status, buf []uint32) error {
	matches := func(m message) bool { return m.source == status.Source && (anyTag || m.tag == status.Tag) }
	next := slices.IndexFunc(*in, matches)
	got := slices.IndexFunc(*in, func(m message) bool { return matches(m) && m.tag == status.Tag && m.check(buf[:status.Count]) == nil })
	switch {
	case next < 0:
		return fmt.Errorf("%w: %+v is not expected", errWrong, status)
	case got < 0:
		return cmp.Or((*in)[next].check(buf[:status.Count]), fmt.Errorf("%w: %+v has another tag than was sent", errWrong, status))
	}
	if *in = slices.Delete(*in, got, got+1); got != next {
		return fmt.Errorf("%w: %+v", errOvertaken, status)
	}
	return nil
}

// exchange sends messages between random pairs. Each rank chooses for itself how it
// sends, how it receives and how it waits.
func (l *lane) exchange() error {
	var out, in []message
	count, few := pick(l.common, 1, 4, 20, 300), 1+l.common.IntN(l.comm.Size())
	for range count {
		m := message{l.payload(count), l.common.IntN(few), l.common.IntN(l.comm.Size()), l.common.IntN(3)}
		if m.source == l.comm.Rank() {
			out = append(out, m)
		}
		if m.dest == l.comm.Rank() {
			in = append(in, m)
		}
	}
	anySource, anyTag := l.own.IntN(3) == 0, l.own.IntN(3) == 0
	patterns, room := slices.Clone(in), 0
	l.own.Shuffle(len(in), func(i, j int) { patterns[i], patterns[j] = patterns[j], patterns[i] })
	for i := range patterns {
		p := &patterns[i]
		room = max(room, p.length)
		if anySource {
			p.source = mpi.AnySource
		}
		if anyTag {
			p.tag = mpi.AnyTag
		}
	}

	receive := l.receiveInTurn
	if l.own.IntN(2) == 0 {
		receive = l.receiveTogether
	}
	// A failure cancels a rank's unfinished sends but not its later ones. A receive then fails for
	// each that is missing, so the order is judged once all have succeeded.
	left, overtaken := inbox(in), error(nil)
	err := receive(patterns, room, out, func(s mpi.Status, buf []uint32) error {
		err := left.take(anyTag, s, buf)
		if errors.Is(err, errOvertaken) {
			overtaken, err = cmp.Or(overtaken, err), nil
		}
		return err
	})
	if err := cmp.Or(err, overtaken); err != nil {
		return err
	}
	return l.comm.Barrier() // or a wildcard could take a message of the next step
}

type checker func(mpi.Status, []uint32) error

// receiveTogether posts every receive first, so its sends may block.
func (l *lane) receiveTogether(patterns []message, room int, out []message, check checker) error {
	var receives []mpi.Request
	var buffers [][]uint32
	for _, p := range patterns {
		buf := make([]uint32, room)
		receives, buffers = append(receives, mpi.Irecv(l.comm, buf, p.source, p.tag)), append(buffers, buf)
	}
	if err := l.send(out, true); err != nil {
		return err
	}
	for i, r := range receives {
		status, err := l.wait(r)
		err = cmp.Or(err, check(status, buffers[i]))
		if err != nil {
			return err
		}
	}
	return nil
}

// receiveInTurn blocks in each receive, and leaves the sends to another goroutine.
func (l *lane) receiveInTurn(patterns []message, room int, out []message, check checker) error {
	sender := &lane{program: l.program, comm: l.comm}
	sender.reseed(l.own.Uint64())
	sent := l.comm.Go(func() error { return sender.send(out, false) })
	buf := make([]uint32, room)
	for _, p := range patterns {
		if l.own.IntN(4) == 0 {
			probed, err := l.probe(p.source, p.tag)
			if err != nil {
				return err
			}
			p.source, p.tag = probed.Source, probed.Tag
		}
		status, err := mpi.Recv(l.comm, buf, p.source, p.tag)
		err = cmp.Or(err, check(status, buf))
		if err != nil {
			return err
		}
	}
	_, err := l.wait(sent)
	return err
}

// probe may poll before it blocks.
func (l *lane) probe(source, tag int) (mpi.Status, error) {
	for polls := range pick(l.own, 0, maxPolls) {
		if status, found, err := l.comm.Iprobe(source, tag); found || err != nil {
			l.note(polls)
			return status, err
		}
	}
	return l.comm.Probe(source, tag)
}

// send blocks, if it may, only in its last message: a receiver may take them in any order.
func (l *lane) send(out []message, mayBlock bool) error {
	var reqs []mpi.Request
	for i, m := range out {
		switch data, how := m.data(), l.own.IntN(8); {
		case mayBlock && i == len(out)-1 && how < 4:
			if err := mpi.Send(l.comm, data, m.dest, m.tag); err != nil {
				return err
			}
			clear(data)
		case how == 0:
			reqs = append(reqs, mpi.Issend(l.comm, data, m.dest, m.tag))
		case how == 1:
			reqs = append(reqs, mpi.StartAll(mpi.SendInit(l.comm, data, m.dest, m.tag))...)
		case how == 2:
			if err := mpi.Bsend(l.comm, data, m.dest, m.tag); err != nil {
				return err
			}
			clear(data)
		default:
			reqs = append(reqs, mpi.Isend(l.comm, data, m.dest, m.tag))
		}
	}
	return l.waitAll(reqs)
}
