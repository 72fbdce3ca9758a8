package pml

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// A lost wake-up hangs the test.
func TestEveryObserverHearsOfACompletionOnce(t *testing.T) {
	var r Request
	var observers [2]struct {
		Observer
		woken chan struct{}
	}
	for i := range observers {
		o := &observers[i]
		o.woken = make(chan struct{}, 1)
		o.Init(func() {
			select {
			case o.woken <- struct{}{}:
			default:
			}
		})
	}
	for range 20_000 {
		r.Prepare(Task, nil)
		var hooks atomic.Int32
		var all sync.WaitGroup
		for i := range observers {
			all.Go(func() {
				for o, reqs := &observers[i], []*Request{&r}; !r.Done(); o.Forget(reqs) {
					if o.Watch(reqs, 1) {
						<-o.woken
					}
				}
			})
		}
		all.Go(func() { r.Notify(func() { hooks.Add(1) }) })
		all.Go(func() { r.Complete(nil) })
		all.Wait()
		require.EqualValues(t, 1, hooks.Load())
	}
}
