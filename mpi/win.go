package mpi

import (
	"cmp"
	"context"
	"fmt"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/memory"
)

// A Win is one rank's handle on a window. A window consists of one slice on each rank of a
// communicator, called that rank's part. Every rank can read and write every part without the help of
// its owner. Ranks have the numbers that they have in that communicator, offsets count elements, and a
// call on [ProcNull] does nothing.
//
// A window honours the context of the communicator that it is made on. It is revoked along with that
// communicator, but not freed along with it. A part stays reachable after its rank has returned nil,
// until all ranks have. What a rank has put arrives even if the rank returns at once.
//
// # Ordering
//
// Any operation is allowed at any time. But as with variables that goroutines share, a write and
// another access to the same element must be put in order, unless both are atomic. Loads and stores
// through [Win.Local] and [Win.Shared] count as accesses. Each of these orders two accesses:
//
//   - [Win.Fence] between them;
//   - a lock that both hold, at least one of them by [Win.Lock];
//   - [Win.Flush] after the first, and then a message or an atomic operation that the other rank sees.
//
// The race detector reports unordered accesses by the ranks of one process. As always, other calls in
// between can hide a race from it. Here those include an RUnlock and a later RLock, and atomic
// operations on memory that processes share. Within a process a Put takes effect at once, so a missing
// Flush is not reported.
//
// # How operations travel
//
// An operation on a part that the caller can address is a copy or an atomic instruction. Over RDMA, Put
// and Get are RDMA writes and reads, and each part is locked in memory until Free. If the limit on
// locked memory does not allow that, they become messages, and the process logs that once. Every other
// operation is a message.
//
// The target's process serves such messages by itself. If its GOMAXPROCS equals its number of ranks, as
// mpirun-go often sets it, GOMAXPROCS is raised by one while the process has such a window, so that a
// thread is free. If goroutines compute on all threads, a message is served when a rank next uses the
// window or waits in a call, and otherwise after about 20 ms.
//
// A window takes about 1.5 KB for each rank in that rank's process, and 48 bytes for the rank in each
// other process. Copies of data in transit to one process take at most 4 MiB, or that process's share
// of unexpected_limit if that is less. Beyond that, data is sent without a copy, or the caller waits.
//
// # Failures
//
// Under [WithRecovery], a call on a failed rank gives [ErrProcFailed], and so do FlushAll, Fence and
// Free. The other parts stay usable. Call [Comm.Shrink] before making a new window.
type Win[T any] winHandle

// NewWin returns a window in which the caller's part is buf. The lengths may differ from rank to
// rank. T must hold no pointers, and the parts of two ranks must not overlap. It is a collective.
//
// If NewWin fails, the other ranks can reach buf until each has called Free, failed or returned.
func NewWin[T any](c *Comm, buf []T) (*Win[T], error) {
	return makeWin[T](c, collectives.NewWin, comm.Offer{Memory: memory.Bytes(buf), Len: len(buf)})
}

// AllocWin is [NewWin] with n new elements that are zero. The ranks of a host can all address them,
// even from other processes, which makes their operations as fast as within one. If some host
// lacks the memory, all ranks get an error, and c stays usable.
//
// AllocWin takes all its memory at once, and leaves nothing in the file system. It compares the request
// with the host's free memory and swap, the cgroup's limits, strict overcommit, and ulimit -v, -d and
// -f, and keeps a little of each for the process. The error says which host and limit fall short, and
// by how much. Outside Linux it checks only that the size is plausible.
//
// A slice of this memory is safe to touch after Free or after the job, but may read as zeros. To ensure
// that, the addresses of memory that processes have shared are never used again. They take no memory,
// but count against ulimit -v and the 128 TiB that a process can address.
func AllocWin[T any](c *Comm, n int) (*Win[T], error) {
	return makeWin[T](c, collectives.AllocWin, comm.Offer{Len: n})
}

func makeWin[T any](c *Comm, name collectives.Name, own comm.Offer) (*Win[T], error) {
	t := datatype.For[T]()
	if err := cmp.Or(c.usable(), checkWinElement(t)); err != nil {
		return nil, c.wrap(name.String(), err)
	}
	win, err := c.comm.NewWin(c.ctx, name, t, own)
	if err != nil {
		return nil, c.wrap(name.String(), err)
	}
	end := &winEnd{comm: win.Comm}
	end.win.Store(win)
	return &Win[T]{end, c.ctx, t.Size, t.Number}, nil
}

func checkWinElement(t *datatype.Type) error {
	if t.Form == datatype.Raw {
		return nil
	}
	return fmt.Errorf("%w: %s, so it cannot be the element of a window", ErrType, t.HoldsPointers())
}

// WithContext returns the same window, whose calls honour ctx as well.
//
// When ctx ends, a wait for a lock or a flush returns ctx's error, and the window stays usable. An
// operation that has started finishes, and Unlock always unlocks. Cancelling Fence revokes the window.
func (w *Win[T]) WithContext(ctx context.Context) *Win[T] {
	if !w.handle().exists() {
		return w
	}
	twin := *w
	twin.ctx = w.handle().comm().WithContext(ctx).ctx
	return &twin
}

// Local returns the caller's own part.
func (w *Win[T]) Local() []T { return w.Shared(w.handle().comm().Rank()) }

// Shared returns the part of a rank, or nil if the caller cannot address it. It can address those in
// its process and, after [AllocWin], those in the processes that it reaches by shared memory.
func (w *Win[T]) Shared(rank int) []T {
	win := w.handle().open()
	if win == nil {
		return nil
	}
	bytes, length, direct := win.Part(rank)
	switch {
	case !direct:
		return nil
	case len(bytes) == 0:
		return make([]T, length) // which takes no memory
	}
	return memory.Elements[T](bytes)
}

// Len returns the number of elements in the part of a rank, or 0 if the window has no such rank.
func (w *Win[T]) Len(rank int) int {
	win := w.handle().open()
	if win == nil {
		return 0
	}
	_, length, _ := win.Part(rank)
	return length
}

// Free completes all operations and ends the window. It is a collective, so do not defer it: a rank
// that fails would wait there for the others. The end of the job frees what is left. A slice of
// AllocWin's memory that is kept does no harm, but its contents are lost.
//
// Free gives up any lock that the rank still holds before it waits for the others, and then returns [ErrArg].
//
// Free ends the caller's use of the window even if it fails. The other ranks can then reach the
// caller's part until each has called Free, failed or returned. It does nothing if w is nil.
func (w *Win[T]) Free() error {
	h := w.handle()
	if !h.exists() {
		return nil
	}
	if err := h.end.comm.CheckCaller(); err != nil {
		return h.wrap("Free", err)
	}
	win := h.end.win.Swap(nil)
	if win == nil {
		return h.wrap("Free", h.closed())
	}
	return h.wrap("Free", win.Free(h.ctx))
}
