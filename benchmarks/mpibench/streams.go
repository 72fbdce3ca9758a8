package main

import (
	"cmp"

	"github.com/mpigo/mpigo/mpi"
)

// window is the number of messages that a stream has in flight.
const window = 64

// windowOf returns the buffer of each message of a window, and the distinct ones as blocks.
func (j *job) windowOf(size, sender int) (buffers [][]byte, blocks []block) {
	for slot := range j.slots() {
		blocks = append(blocks, j.message(size, sender, slot))
	}
	for i := range window {
		buffers = append(buffers, blocks[i%len(blocks)].data)
	}
	return buffers, blocks
}

type direction int

const (
	sending direction = iota
	receiving
)

// A starter returns a function that starts a request for each buffer of a window.
type starter func(j *job, d direction, buffers [][]byte, requests []mpi.Request) (start func())

func immediate(j *job, d direction, buffers [][]byte, requests []mpi.Request) func() {
	world, peer := j.world, j.peer()
	if d == sending {
		return func() {
			for i, buffer := range buffers {
				requests[i] = mpi.Isend(world, buffer, peer, dataTag)
			}
		}
	}
	return func() {
		for i, buffer := range buffers {
			requests[i] = mpi.Irecv(world, buffer, peer, dataTag)
		}
	}
}

func persistent(j *job, d direction, buffers [][]byte, requests []mpi.Request) func() {
	create := [...]func(*mpi.Comm, []byte, int, int) *mpi.Persistent{sending: mpi.SendInit[byte], receiving: mpi.RecvInit[byte]}[d]
	var all []*mpi.Persistent
	for _, buffer := range buffers {
		all = append(all, create(j.world, buffer, j.peer(), dataTag))
	}
	return func() {
		for i, p := range all {
			requests[i] = p.Start()
		}
	}
}

func strided(j *job, d direction, buffers [][]byte, requests []mpi.Request) func() {
	world, peer := j.world, j.peer()
	start := [...]func(*mpi.Comm, mpi.View[byte], int, int) mpi.Request{sending: mpi.IsendView[byte], receiving: mpi.IrecvView[byte]}[d]
	var views []mpi.View[byte]
	for _, buffer := range buffers {
		views = append(views, j.spacing.view(buffer))
	}
	return func() {
		for i, view := range views {
			requests[i] = start(world, view, peer, dataTag)
		}
	}
}

// stream counts the messages of all pairs, so its time is the inverse of the job's message rate.
func stream(by starter) func(*job, int) *workload {
	return func(j *job, size int) *workload {
		return j.answered(size, func(d direction, buffers [][]byte) func() error {
			requests := make([]mpi.Request, window)
			start := by(j, d, buffers, requests)
			return func() error {
				start()
				return mpi.WaitAll(requests...)
			}
		})
	}
}

// blockingStream is stream with Send and Recv in place of the requests.
func blockingStream(j *job, size int) *workload {
	world, peer := j.world, j.peer()
	return j.answered(size, func(d direction, buffers [][]byte) func() error {
		if d == sending {
			return func() error {
				for _, buffer := range buffers {
					if err := mpi.Send(world, buffer, peer, dataTag); err != nil {
						return err
					}
				}
				return nil
			}
		}
		return func() error {
			for _, buffer := range buffers {
				if _, err := mpi.Recv(world, buffer, peer, dataTag); err != nil {
					return err
				}
			}
			return nil
		}
	})
}

// answered returns a workload in which the lower rank of a pair sends a window, and the upper replies with one byte.
func (j *job) answered(size int, transfer func(d direction, buffers [][]byte) func() error) *workload {
	world, peer := j.world, j.peer()
	buffers, blocks := j.windowOf(size, min(j.rank, peer))
	w, reply := &workload{operations: window * j.ranks / 2}, make([]byte, 1)
	if j.rank < peer {
		send := transfer(sending, buffers)
		w.sends, w.iterate = blocks, func() error {
			if err := send(); err != nil {
				return err
			}
			_, err := mpi.Recv(world, reply, peer, replyTag)
			return err
		}
		return w
	}
	receive := transfer(receiving, buffers)
	w.receives, w.iterate = blocks, func() error {
		if err := receive(); err != nil {
			return err
		}
		return mpi.Send(world, reply, peer, replyTag)
	}
	return w
}

func twoStreams(by starter) func(*job, int) *workload {
	return func(j *job, size int) *workload {
		out, sends := j.windowOf(size, j.rank)
		in, receives := j.windowOf(size, j.peer())
		sent, received := make([]mpi.Request, window), make([]mpi.Request, window)
		startSends, startReceives := by(j, sending, out, sent), by(j, receiving, in, received)
		return &workload{operations: 2 * window, sends: sends, receives: receives, iterate: func() error {
			startReceives()
			startSends()
			return cmp.Or(mpi.WaitAll(sent...), mpi.WaitAll(received...))
		}}
	}
}
