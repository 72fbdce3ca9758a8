// Package contexts joins two contexts into one.
package contexts

import (
	"cmp"
	"context"
	"sync"
	"time"
)

// Join returns a context that ends with the first of a and b to end, and has
// the values of both, a's first.
//
// It needs no cancelling. All joins of one pair of Done channels share a single
// registration with a and b, which the first call of Done makes and which lasts
// until either ends.
func Join(a, b context.Context) context.Context { return &joined{a: a, b: b} }

type joined struct {
	a, b context.Context

	once sync.Once
	signal
}

// A signal ends with the first of two contexts.
type signal struct {
	ended context.Context
	end   context.CancelCauseFunc // with that one's error; nil if ended is itself one of the two
}

// signals holds the signals that have not ended, keyed by the two Done channels.
var signals sync.Map

func signalOf(a, b context.Context) (s signal) {
	key := [...]<-chan struct{}{a.Done(), b.Done()}
	switch {
	case key[0] == nil || key[0] == key[1]:
		return signal{ended: b}
	case key[1] == nil:
		return signal{ended: a}
	}
	s.ended, s.end = context.WithCancelCause(context.Background())
	earlier, found := signals.LoadOrStore(key, s)
	if found {
		return earlier.(signal)
	}
	stopA := context.AfterFunc(a, func() { s.end(a.Err()) })
	stopB := context.AfterFunc(b, func() { s.end(b.Err()) })
	context.AfterFunc(s.ended, func() {
		stopA()
		stopB()
		signals.Delete(key)
	})
	return s
}

func (j *joined) lifetime() context.Context {
	j.once.Do(func() { j.signal = signalOf(j.a, j.b) })
	return j.ended
}

func (j *joined) Done() <-chan struct{} {
	_ = j.Err() // which closes the channel at once, where the signal's goroutine may be late
	return j.lifetime().Done()
}

// AfterFunc saves package context a goroutine for each context that derives from j.
func (j *joined) AfterFunc(f func()) (stop func() bool) { return context.AfterFunc(j.lifetime(), f) }

func (j *joined) Err() error {
	err := cmp.Or(j.a.Err(), j.b.Err())
	if err == nil {
		return nil
	}
	lifetime := j.lifetime()
	if j.end == nil {
		return err
	}
	j.end(err)
	return context.Cause(lifetime) // the first error stands
}

func (j *joined) Deadline() (time.Time, bool) {
	a, hasA := j.a.Deadline()
	if b, hasB := j.b.Deadline(); hasB && (!hasA || b.Before(a)) {
		return b, true
	}
	return a, hasA
}

func (j *joined) Value(key any) any {
	if value := j.a.Value(key); value != nil {
		return value
	}
	return j.b.Value(key)
}
