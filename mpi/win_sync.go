package mpi

import "github.com/mpigo/mpigo/internal/comm"

// Flush returns once the caller's earlier operations on a rank have taken effect.
func (w *Win[T]) Flush(rank int) error {
	win := w.open()
	if win == nil {
		return w.wrap("Flush", w.closed())
	}
	return w.wrap("Flush", win.Flush(w.ctx, rank))
}

// FlushAll is [Win.Flush] for every rank.
func (w *Win[T]) FlushAll() error {
	win := w.open()
	if win == nil {
		return w.wrap("FlushAll", w.closed())
	}
	return w.wrap("FlushAll", win.FlushAll(w.ctx))
}

// Fence returns once the earlier operations of all ranks have taken effect. It also comes after all that
// any rank has done to the window's slices before it, and before all that any does afterwards. It is a collective.
func (w *Win[T]) Fence() error {
	win := w.open()
	if win == nil {
		return w.wrap("Fence", w.closed())
	}
	return w.wrap("Fence", win.Fence(w.ctx))
}

// Lock waits until the caller alone has the lock of a rank's part. Callers get it in the order in which
// they have asked. It keeps out only other locks, including those of the caller's own goroutines.
//
// Under [WithRecovery] a rank that fails loses its locks. If it held one by Lock, the data may be half
// written, so each other rank's next attempt on that lock gives [ErrProcFailed], once.
func (w *Win[T]) Lock(rank int) error { return w.lock(&exclusiveLock, rank) }

// Unlock is [Win.Flush], and then gives up a lock that the rank has got by Lock, even after an error.
// If it has none, that is [ErrArg].
func (w *Win[T]) Unlock(rank int) error { return w.unlock(&exclusiveLock, rank) }

// RLock is [Win.Lock], but shares the lock with other calls of RLock. It waits behind an earlier Lock that waits.
func (w *Win[T]) RLock(rank int) error { return w.lock(&sharedLock, rank) }

// RUnlock is [Win.Unlock] after RLock.
func (w *Win[T]) RUnlock(rank int) error { return w.unlock(&sharedLock, rank) }

var (
	exclusiveLock = comm.LockMode{Lock: "Lock", Unlock: "Unlock", Exclusive: true}
	sharedLock    = comm.LockMode{Lock: "RLock", Unlock: "RUnlock"}
)

func (w *Win[T]) lock(mode *comm.LockMode, rank int) error {
	win := w.open()
	if win == nil {
		return w.wrap(mode.Lock, w.closed())
	}
	return w.wrap(mode.Lock, win.Lock(w.ctx, mode, rank))
}

func (w *Win[T]) unlock(mode *comm.LockMode, rank int) error {
	win := w.open()
	if win == nil {
		return w.wrap(mode.Unlock, w.closed())
	}
	return w.wrap(mode.Unlock, win.Unlock(mode, rank))
}
