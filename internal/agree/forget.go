package agree

import (
	"maps"
	"slices"
)

// A batch is some decisions that the coordinator has sent, and that the processes still keep.
type batch struct {
	keys    []Key
	holders map[int]bool // the processes that were sent any
	awaited map[int]bool // those that have yet to answer the Sync
}

func (b *batch) add(key Key, processes []int) {
	if b.holders == nil {
		b.holders = make(map[int]bool)
	}
	b.keys = append(b.keys, key)
	for _, p := range processes {
		b.holders[p] = true
	}
}

func (b *batch) liveHolders(live []int) []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(b.holders)), func(p int) bool { return !isAmong(live, p) })
}

// collect has the processes forget the batch that they all have, and starts on the next if that is full.
func (c *coordinator) collect() {
	m := c.machine
	if len(c.syncing.awaited) > 0 {
		return
	}
	if c.syncing.keys != nil {
		m.Send(Message{Forget: c.syncing.keys}, c.syncing.liveHolders(m.Live())...)
		c.syncing = batch{}
	}
	if len(c.filling.keys) < max(m.Batch, 1) {
		return
	}
	c.syncing, c.filling = c.filling, batch{}
	holders := c.syncing.liveHolders(m.Live())
	c.syncing.awaited = make(map[int]bool)
	for _, p := range holders {
		c.syncing.awaited[p] = true
	}
	m.Send(Message{Sync: true}, holders...)
}
