// Package contexts joins two contexts into one.
package contexts

import (
	"cmp"
	"context"
	"sync"
	"time"
)

// Join returns a context that ends with the first of a and b to end, and has
// the values of both, a's first. It holds on to neither until Done is called.
func Join(a, b context.Context) context.Context { return &joined{a: a, b: b} }

type joined struct {
	a, b context.Context

	once  sync.Once
	ended context.Context // ends with the two, with their error as its cause
	end   context.CancelCauseFunc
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

func (j *joined) Done() <-chan struct{} {
	j.once.Do(func() {
		j.ended, j.end = context.WithCancelCause(context.Background())
		for _, parent := range [...]context.Context{j.a, j.b} {
			stop := context.AfterFunc(parent, func() { j.end(parent.Err()) })
			context.AfterFunc(j.ended, func() { stop() })
		}
	})
	if err := cmp.Or(j.a.Err(), j.b.Err()); err != nil {
		j.end(err)
	}
	return j.ended.Done()
}

func (j *joined) Err() error {
	if j.a.Err() == nil && j.b.Err() == nil {
		return nil
	}
	j.Done()
	return context.Cause(j.ended)
}
