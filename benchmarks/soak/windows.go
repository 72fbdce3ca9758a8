package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/mpi"
)

// A window is one with a model: what the part of each rank must hold after the current round.
// Every member draws all operations and applies them to its model, and makes those that are its own.
type window struct {
	*lane
	win   *mpi.Win[uint32]
	model [][]uint32
	rank  int
}

// windows makes a window of either kind, and runs a few rounds of one-sided operations on it.
func (l *lane) windows() (err error) {
	w := &window{lane: l, rank: l.comm.Rank()}
	allocated := l.common.IntN(2) == 0
	for range l.comm.Size() {
		part := l.payload(l.comm.Size()).data()
		if allocated {
			clear(part)
		}
		w.model = append(w.model, part)
	}
	buf := slices.Clone(w.model[w.rank])
	if allocated {
		w.win, err = mpi.AllocWin[uint32](l.comm, len(buf))
	} else {
		w.win, err = mpi.NewWin(l.comm, buf)
	}
	if err != nil {
		return err
	}
	for range l.common.IntN(5) {
		round := pick(l.common, w.transfers, w.transfers, w.accumulates, w.counts, w.swaps, w.locks)
		if err := round(); err != nil {
			return err
		}
		if err := w.settle(); err != nil {
			return err
		}
	}
	// Free completes these.
	if err := w.transfers(); err != nil {
		return err
	}
	if err := w.win.Free(); err != nil || allocated {
		return err
	}
	return same("the buffer after Free", buf, w.model[w.rank])
}

func same(what string, got, want []uint32) error {
	if err := compare(got, len(want), func(i int) uint32 { return want[i] }); err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	return nil
}

// settle ends a round, and checks the rank's own part and one other that it can address.
func (w *window) settle() error {
	if err := w.complete(); err != nil {
		return err
	}
	err := same("Local", w.win.Local(), w.model[w.rank])
	other := w.own.IntN(len(w.model))
	if part := w.win.Shared(other); part != nil {
		err = cmp.Or(err, same("Shared", part, w.model[other]))
	}
	if n := w.win.Len(other); n != len(w.model[other]) {
		err = fmt.Errorf("%w: Len(%d) is %d instead of %d", errWrong, other, n, len(w.model[other]))
	}
	if err != nil {
		return err
	}
	return w.complete()
}

// complete puts all that the members have done before all that they will do.
func (w *window) complete() error {
	if w.common.IntN(2) == 0 {
		return w.win.Fence()
	}
	if w.own.IntN(2) == 0 {
		return cmp.Or(w.win.FlushAll(), w.comm.Barrier())
	}
	for rank := range w.model {
		if err := w.win.Flush(rank); err != nil {
			return err
		}
	}
	return w.comm.Barrier()
}

// A span is some elements of a rank's part.
type span struct {
	target, offset int
	model          []uint32
}

func (w *window) drawSpan() span {
	target := w.common.IntN(len(w.model))
	part := w.model[target]
	offset := w.common.IntN(len(part) + 1)
	return span{target, offset, part[offset:][:w.common.IntN(len(part)-offset+1)]}
}

// drawElement returns a span of one element, unless the rank that it draws has none.
func (w *window) drawElement() (span, bool) {
	target := w.common.IntN(len(w.model))
	if len(w.model[target]) == 0 {
		return span{}, false
	}
	offset := w.common.IntN(len(w.model[target]))
	return span{target, offset, w.model[target][offset:][:1]}, true
}

func (w *window) drawOwn() bool { return w.common.IntN(len(w.model)) == w.rank }

// A batch holds requests in flight, and the checks that are due when they have completed.
type batch struct {
	requests []mpi.Request
	checks   []func() error
}

// transfers cuts each part into spans, of which each is written or read by one rank.
func (w *window) transfers() (err error) {
	var b batch
	for target, part := range w.model {
		for offset := 0; offset < len(part) && err == nil; {
			s := span{target, offset, part[offset:][:1+w.common.IntN(len(part)-offset)]}
			offset += len(s.model)
			transfer := w.get
			if w.common.IntN(3) > 0 {
				transfer = w.put
				copy(s.model, payload{w.common.Uint32(), len(s.model)}.data())
			}
			if w.drawOwn() {
				err = transfer(s, &b)
			}
		}
	}
	err = cmp.Or(err, w.waitAll(b.requests))
	for _, check := range b.checks {
		err = cmp.Or(err, check())
	}
	return err
}

// put spoils the source as soon as it may, and sometimes reads back what it has written.
func (w *window) put(s span, b *batch) (err error) {
	src := slices.Clone(s.model)
	switch shared := w.win.Shared(s.target); w.own.IntN(4) {
	case 0:
		b.requests = append(b.requests, w.win.Iput(src, s.target, s.offset))
		b.checks = append(b.checks, func() error {
			defer clear(src)
			return same("the source of Iput", src, s.model)
		})
		return nil
	case 1:
		a := w.drawArray(len(src))
		for i, index := range a.indices {
			a.all[index] = src[i]
		}
		src, err = a.all, w.win.PutView(a.view, s.target, s.offset)
	case 2:
		if shared != nil {
			copy(shared[s.offset:], src)
			return nil
		}
		fallthrough
	default:
		err = w.win.Put(src, s.target, s.offset)
	}
	clear(src)
	if err != nil || w.own.IntN(3) > 0 {
		return err
	}
	return cmp.Or(w.win.Flush(s.target), w.get(s, b))
}

func (w *window) get(s span, b *batch) error {
	dst := make([]uint32, len(s.model))
	switch w.own.IntN(3) {
	case 0:
		b.requests = append(b.requests, w.win.Iget(dst, s.target, s.offset))
		b.checks = append(b.checks, func() error { return same("Iget", dst, s.model) })
		return nil
	case 1:
		a := w.drawArray(len(dst))
		err := w.win.GetView(a.view, s.target, s.offset)
		for i, index := range a.indices {
			dst[i], a.all[index] = a.all[index], untouched
		}
		return cmp.Or(err, same("GetView", dst, s.model), array{all: a.all}.check(payload{}))
	}
	return cmp.Or(w.win.Get(dst, s.target, s.offset), same("Get", dst, s.model))
}

// accumulates combines spans that overlap. They have one operator, so their order does not matter.
func (w *window) accumulates() error {
	type operator struct {
		op    mpi.Op[uint32]
		apply func(a, b uint32) uint32
	}
	o := pick(w.common,
		operator{mpi.Sum[uint32], func(a, b uint32) uint32 { return a + b }},
		operator{mpi.Max[uint32], func(a, b uint32) uint32 { return max(a, b) }},
		operator{mpi.BitXor[uint32], func(a, b uint32) uint32 { return a ^ b }})
	for range 2 * len(w.model) {
		s := w.drawSpan()
		src := payload{w.common.Uint32(), len(s.model)}.data()
		for i, x := range src {
			s.model[i] = o.apply(s.model[i], x)
		}
		if !w.drawOwn() {
			continue
		}
		if err := w.win.Accumulate(src, s.target, s.offset, o.op); err != nil {
			return err
		}
		clear(src)
	}
	return nil
}

// counts has every rank increment one element a few times. Each count must be seen once, and a
// rank's counts must rise.
func (w *window) counts() error {
	s, ok := w.drawElement()
	if !ok {
		return nil
	}
	seen := make([]uint32, 1+w.common.IntN(8))
	for i := range seen {
		old, err := w.increment(s)
		if err != nil {
			return err
		}
		seen[i] = old - s.model[0]
	}
	if !slices.IsSorted(seen) {
		return fmt.Errorf("%w: a rank has counted %v", errWrong, seen)
	}
	all, err := w.sortedFromAll(seen)
	s.model[0] += uint32(len(all))
	return cmp.Or(err, same("the counts", all, build(len(all), func(i int) uint32 { return uint32(i) })))
}

func (w *window) increment(s span) (uint32, error) {
	if w.own.IntN(3) > 0 {
		return w.win.FetchAndOp(1, s.target, s.offset, mpi.Sum)
	}
	for guess := s.model[0]; ; {
		old, err := w.win.CompareAndSwap(guess, guess+1, s.target, s.offset)
		if err != nil || old == guess {
			return old, err
		}
		guess = old
	}
}

// swaps has every rank swap a value into one element, and then the target put back the first.
// Each value must come out once.
func (w *window) swaps() error {
	s, ok := w.drawElement()
	if !ok {
		return nil
	}
	values := payload{w.common.Uint32(), len(w.model)}.data()
	old, err := w.win.Swap(values[w.rank], s.target, s.offset)
	if err != nil {
		return err
	}
	all, err := w.sortedFromAll([]uint32{old})
	if err != nil || w.rank != s.target {
		return err
	}
	last, err := w.win.Swap(s.model[0], s.target, s.offset)
	all, values = append(all, last), append(values, s.model[0])
	slices.Sort(all)
	slices.Sort(values)
	return cmp.Or(err, same("the swapped values", all, values))
}

func (w *window) sortedFromAll(own []uint32) ([]uint32, error) {
	all := make([]uint32, len(own)*len(w.model))
	err := mpi.Allgather(w.comm, own, all)
	slices.Sort(all)
	return all, err
}

// locks has ranks read a span under its lock, and some of them add 1 to each element by Get
// and Put. Nobody may see that half done, and no addition may be lost.
func (w *window) locks() error {
	s, writes := w.drawSpan(), uint32(0)
	for range 3 * len(w.model) {
		write := w.common.IntN(2) == 0
		if write {
			writes++
		}
		if !w.drawOwn() {
			continue
		}
		if err := w.underLock(s, write); err != nil {
			return err
		}
	}
	for i := range s.model {
		s.model[i] += writes
	}
	return nil
}

func (w *window) underLock(s span, write bool) error {
	lock, unlock := w.win.RLock, w.win.RUnlock
	if write {
		lock, unlock = w.win.Lock, w.win.Unlock
	}
	if err := lock(s.target); err != nil {
		return err
	}
	got := make([]uint32, len(s.model))
	err := w.win.Get(got, s.target, s.offset)
	err = cmp.Or(err, compare(got, len(got), func(i int) uint32 { return s.model[i] + got[0] - s.model[0] }))
	if write && err == nil {
		err = w.win.Put(build(len(got), func(i int) uint32 { return got[i] + 1 }), s.target, s.offset)
	}
	return cmp.Or(err, unlock(s.target))
}
