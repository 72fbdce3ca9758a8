package control

import (
	"reflect"
	"slices"
	"sync"

	"github.com/mpigo/mpigo/internal/codec"
)

// A Channel carries messages of type T between job actors. Each arrives after all control messages
// and eager messages that its process has sent before it. T is one that package codec supports.
type Channel[T any] struct {
	router *Router
	id     ID
	handle func(from int, message T)
	codec  func() *codec.Codec // made on first use, as most channels carry nothing
}

// NewChannel has the job actor call handle, which must not block, for each message.
// It begins with those that have come so far.
func NewChannel[T any](r *Router, id ID, handle func(from int, message T)) *Channel[T] {
	c := &Channel[T]{r, id, handle, sync.OnceValue(func() *codec.Codec { return codec.For(reflect.TypeFor[T]()) })}
	r.Do(func() {
		r.handlers[id] = func(from int, body []byte) error {
			var v T
			err := c.codec().Decode(body, reflect.ValueOf(&v))
			if err == nil {
				handle(from, v)
			}
			return err
		}
		for _, read := range r.early[id] {
			read()
		}
		r.early[id] = nil
	})
	return c
}

// Send sends v, which must not change afterwards, to some processes. This one
// may be among them. It never blocks.
func (c *Channel[T]) Send(v T, processes ...int) { c.router.Do(func() { c.send(v, processes) }) }

// send is Send for the job actor itself, at once.
func (c *Channel[T]) send(v T, processes []int) {
	r := c.router
	var body []byte
	for _, p := range processes {
		if p == r.process || !r.IsLive(p) {
			continue
		}
		if body == nil {
			var err error
			if body, err = c.codec().Encode(reflect.ValueOf(&v)); err != nil {
				r.abort(err)
				return
			}
		}
		r.links[p].SendControl(uint8(c.id), body)
		if c.id < firstPassive {
			r.sent[p]++
		}
	}
	if slices.Contains(processes, r.process) {
		c.handle(r.process, v)
	}
}

// Broadcast sends v to every other process, at once. Only the job actor may call it.
func (c *Channel[T]) Broadcast(v T) {
	c.send(v, slices.DeleteFunc(c.router.Live(), func(p int) bool { return p == c.router.process }))
}
