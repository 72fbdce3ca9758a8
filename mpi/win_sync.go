package mpi

import "github.com/mpigo/mpigo/internal/comm"

// Flush returns once the caller's earlier operations on a rank have taken effect.
func (w *Win[T]) Flush(rank int) error {
	return w.handle().flush(rank)
}

// FlushAll is [Win.Flush] for every rank. Once one has failed, it flushes the others and gives [ErrProcFailed].
func (w *Win[T]) FlushAll() error {
	return w.handle().do("FlushAll", func(win *comm.Win) error { return win.FlushAll(w.ctx) })
}

// Fence returns once the earlier operations of all ranks have taken effect. It also comes after all that
// any rank has done to the window's slices before it, and before all that any does afterwards. It is a collective.
func (w *Win[T]) Fence() error {
	return w.handle().do("Fence", func(win *comm.Win) error { return win.Fence(w.ctx) })
}

// Lock waits until the caller alone has the lock of a rank's part. Callers get the lock in the order in
// which their requests reach its owner's process. It excludes only other calls of Lock and RLock. A
// lock in another process costs a round trip, even within a host.
//
// A lock belongs to the rank: any of its goroutines may unlock it, and a second Lock by the same rank
// waits. A rank that returns keeps its locks. A hang report names the holder.
//
// Under [WithRecovery] a rank that fails loses its locks. If it held one by Lock, the data may be half
// written. Each surviving rank therefore gets [ErrProcFailed] once from that lock, and gets the lock when
// it calls again. A deferred Unlock that runs during a panic is an ordinary Unlock, and causes no
// such error.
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
	return w.handle().do(mode.Lock, func(win *comm.Win) error { return win.Lock(w.ctx, mode, rank) })
}

func (w *Win[T]) unlock(mode *comm.LockMode, rank int) error {
	return w.handle().do(mode.Unlock, func(win *comm.Win) error { return win.Unlock(mode, rank) })
}
