package main

import "github.com/mpigo/mpigo/mpi"

// twoWays returns a workload that lacks only its iteration, with one message to the peer and one from it.
func (j *job) twoWays(size int) (w *workload, send, recv []byte) {
	out, in := j.message(size, j.rank, 0), j.message(size, j.peer(), 0)
	return &workload{operations: 1, sends: []block{out}, receives: []block{in}}, out.data, in.data
}

// message returns a new buffer for the message in one slot of a window.
func (j *job) message(size, sender, slot int) block {
	return block{data: j.arena.take(j.spacing.span(size)), sender: sender, position: slot * size, spacing: j.spacing}
}

// pingPong makes its calls itself, because the indirect ones of alternating would show in the shortest times.
func pingPong(j *job, size int) *workload {
	world, peer := j.world, j.peer()
	w, send, recv := j.twoWays(size)
	w.operations = 2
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

// alternating makes w a ping-pong that the lower rank begins.
func (j *job) alternating(w *workload, send, receive func() error) *workload {
	first, second := send, receive
	if j.rank > j.peer() {
		first, second = receive, send
	}
	w.operations, w.iterate = 2, func() error {
		if err := first(); err != nil {
			return err
		}
		return second()
	}
	return w
}

func persistentPingPong(j *job, size int) *workload {
	w, send, recv := j.twoWays(size)
	startAndWait := func(p *mpi.Persistent) func() error {
		return func() error {
			_, err := p.Start().Wait()
			return err
		}
	}
	return j.alternating(w,
		startAndWait(mpi.SendInit(j.world, send, j.peer(), dataTag)), startAndWait(mpi.RecvInit(j.world, recv, j.peer(), dataTag)))
}

func stridedPingPong(j *job, size int) *workload {
	w, send, recv := j.twoWays(size)
	return viewPingPong(j, w, j.spacing.view(send), j.spacing.view(recv))
}

func viewPingPong[T byte | float64](j *job, w *workload, out, in mpi.View[T]) *workload {
	world, peer := j.world, j.peer()
	return j.alternating(w, func() error { return mpi.SendView(world, out, peer, dataTag) }, func() error {
		_, err := mpi.RecvView(world, in, peer, dataTag)
		return err
	})
}

// exchange sends one message each way at once.
func exchange(j *job, size int) *workload {
	world, peer := j.world, j.peer()
	w, send, recv := j.twoWays(size)
	requests := make([]mpi.Request, 2)
	w.iterate = func() error {
		requests[0] = mpi.Irecv(world, recv, peer, dataTag)
		requests[1] = mpi.Isend(world, send, peer, dataTag)
		return mpi.WaitAll(requests...)
	}
	return w
}
