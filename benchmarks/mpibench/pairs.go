package main

import (
	"cmp"

	"github.com/mpigo/mpigo/mpi"
)

// window is the number of messages that a stream has in flight.
const window = 64

func pingPong(j *job, size int) *workload {
	world, peer := j.world, j.peer()
	send, recv := j.arena.take(size), j.arena.take(size)
	w := &workload{operations: 2, sends: []block{{data: send, sender: j.rank}}, receives: []block{{data: recv, sender: peer}}}
	if j.rank < peer {
		w.iterate = func() error {
			if err := mpi.Send(world, send, peer, dataTag); err != nil {
				return err
			}
			_, err := mpi.Recv(world, recv, peer, dataTag)
			return err
		}
		return w
	}
	w.iterate = func() error {
		if _, err := mpi.Recv(world, recv, peer, dataTag); err != nil {
			return err
		}
		return mpi.Send(world, send, peer, dataTag)
	}
	return w
}

// windowOf returns the buffer of each message of a window, and the distinct ones as blocks.
func (j *job) windowOf(size, sender int) (buffers [][]byte, blocks []block) {
	for slot := range j.slots() {
		blocks = append(blocks, block{data: j.arena.take(size), sender: sender, position: slot * size})
	}
	for i := range window {
		buffers = append(buffers, blocks[i%len(blocks)].data)
	}
	return buffers, blocks
}

// stream counts the messages of all pairs, so its time is the inverse of the job's message rate.
func stream(j *job, size int) *workload {
	world, peer := j.world, j.peer()
	buffers, blocks := j.windowOf(size, min(j.rank, peer))
	requests, reply := make([]mpi.Request, window), make([]byte, 1)
	w := &workload{operations: window * j.ranks / 2}
	if j.rank < peer {
		w.sends, w.iterate = blocks, func() error {
			for i, buffer := range buffers {
				requests[i] = mpi.Isend(world, buffer, peer, dataTag)
			}
			if err := mpi.WaitAll(requests...); err != nil {
				return err
			}
			_, err := mpi.Recv(world, reply, peer, replyTag)
			return err
		}
		return w
	}
	w.receives, w.iterate = blocks, func() error {
		for i, buffer := range buffers {
			requests[i] = mpi.Irecv(world, buffer, peer, dataTag)
		}
		if err := mpi.WaitAll(requests...); err != nil {
			return err
		}
		return mpi.Send(world, reply, peer, replyTag)
	}
	return w
}

// blockingStream is stream with Send and Recv in place of the requests.
func blockingStream(j *job, size int) *workload {
	world, peer := j.world, j.peer()
	buffers, blocks := j.windowOf(size, min(j.rank, peer))
	reply := make([]byte, 1)
	if j.rank < peer {
		return &workload{operations: window, sends: blocks, iterate: func() error {
			for _, buffer := range buffers {
				if err := mpi.Send(world, buffer, peer, dataTag); err != nil {
					return err
				}
			}
			_, err := mpi.Recv(world, reply, peer, replyTag)
			return err
		}}
	}
	return &workload{operations: window, receives: blocks, iterate: func() error {
		for _, buffer := range buffers {
			if _, err := mpi.Recv(world, buffer, peer, dataTag); err != nil {
				return err
			}
		}
		return mpi.Send(world, reply, peer, replyTag)
	}}
}

// exchange sends one message each way at once.
func exchange(j *job, size int) *workload {
	world, peer := j.world, j.peer()
	send, recv := j.arena.take(size), j.arena.take(size)
	requests := make([]mpi.Request, 2)
	return &workload{
		operations: 1, sends: []block{{data: send, sender: j.rank}}, receives: []block{{data: recv, sender: peer}},
		iterate: func() error {
			requests[0] = mpi.Irecv(world, recv, peer, dataTag)
			requests[1] = mpi.Isend(world, send, peer, dataTag)
			return mpi.WaitAll(requests...)
		},
	}
}

func twoStreams(j *job, size int) *workload {
	world, peer := j.world, j.peer()
	out, sends := j.windowOf(size, j.rank)
	in, receives := j.windowOf(size, peer)
	sending, receiving := make([]mpi.Request, window), make([]mpi.Request, window)
	return &workload{operations: 2 * window, sends: sends, receives: receives, iterate: func() error {
		for i, buffer := range in {
			receiving[i] = mpi.Irecv(world, buffer, peer, dataTag)
		}
		for i, buffer := range out {
			sending[i] = mpi.Isend(world, buffer, peer, dataTag)
		}
		return cmp.Or(mpi.WaitAll(sending...), mpi.WaitAll(receiving...))
	}}
}
