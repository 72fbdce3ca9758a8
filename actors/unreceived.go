package actors

import (
	"sync/atomic"

	"github.com/mpigo/mpigo/actors/pml"
)

// Waiting returns some of the messages that await a receive.
func (j *Job) Waiting() (waiting []pml.Unreceived) {
	for _, r := range j.local {
		r.box.ask(inspect(func() { waiting = append(waiting, r.matcher.Waiting()...) }))
	}
	return waiting
}

// Dropped returns the record of the messages that the ranks have dropped.
func (j *Job) Dropped() *pml.Dropped { return &j.dropped }

// Drain calls done, which must not block, once every rank has received all that has been
// posted to it so far. It does not wait for that, so an actor may call it.
func (j *Job) Drain(done func()) {
	var pending atomic.Int64
	drained := inspect(func() {
		if pending.Add(-1) == 0 {
			done()
		}
	})
	pending.Store(1)
	for _, r := range j.local {
		if !r.box.isDrained() {
			pending.Add(1)
			r.box.PostUserMessage(drained)
		}
	}
	drained()
}
