package fifo

import (
	"bytes"
	"math"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/typemap"
	"github.com/mpigo/mpigo/transports"
)

var small = Geometry{Slots: 16, Arena: 4 << 10}

// ends returns those of a FIFO whose cursors are about to wrap.
func ends() (*Producer, *Consumer) {
	f, start := New(small, small.Arena/2), cursor{math.MaxUint32 - 3*small.Slots + 1, math.MaxUint32 - 3*small.Arena + 1}
	p, c := &Producer{FIFO: f}, &Consumer{f, start, start}
	f.tail.Store(start.pack())
	f.freed.Store(start.pack())
	p.lastFreed.Store(start.pack())
	return p, c
}

func TestSlotsArePairsOfCacheLines(t *testing.T) {
	require.EqualValues(t, SlotSize, unsafe.Sizeof(Slot{}))
	f := New(small, small.Arena/2)
	require.Zero(t, uintptr(unsafe.Pointer(f.slots))%SlotSize)
	require.Zero(t, uintptr(unsafe.Pointer(&f.arena.from(0)[0]))%CacheLine)
}

func TestEachProducersRecordsArriveWholeAndInOrder(t *testing.T) {
	const producers, each = 4, 20_000
	p, c := ends()
	var all sync.WaitGroup
	defer all.Wait()
	for producer := range uint64(producers) {
		all.Go(func() {
			random := rand.New(rand.NewPCG(producer, 0))
			for number := range uint64(each) {
				size := []int{0, 1, Inline, Inline + 1, 200, int(small.Arena / 4)}[random.IntN(6)]
				for !p.Push(&transports.Header{producer, number}, uint32(size), bytes.Repeat([]byte{byte(number)}, size)) {
					runtime.Gosched()
				}
			}
		})
	}
	var next [producers]uint64
	wrong := 0
	for range producers * each {
		for !c.Written(c.Position()) {
			runtime.Gosched()
		}
		s := c.Next()
		producer, number := s.Header[0], s.Header[1]
		if bytes.Count(c.Pop(s, s.Length), []byte{byte(number)}) != int(s.Length) || number != next[producer] {
			wrong++
		}
		next[producer]++
		c.Release()
	}
	require.Zero(t, wrong)
	require.False(t, c.Before(c.Claimed()))
}

func TestADrainedFIFOHasRoomForAnyRecord(t *testing.T) {
	p, c := ends()
	random, longest := rand.New(rand.NewPCG(1, 0)), make([]byte, small.Arena/4)
	for range 10_000 {
		require.True(t, p.Push(new(transports.Header), small.Arena/4, longest))
		for range random.IntN(2 * int(small.Slots)) {
			size := random.Uint32N(small.Arena / 4)
			p.Push(new(transports.Header), size, longest[:size])
		}
		for s := c.Next(); s != nil; s = c.Next() {
			c.Pop(s, s.Length)
			c.Release()
		}
	}
}

func TestAnArenaIsAllocatedAsItIsUsed(t *testing.T) {
	p := Producer{FIFO: New(small, small.Arena/4)}
	for used, size := range []uint32{Inline, Inline + 1, small.Arena / 4} {
		require.True(t, p.Push(new(transports.Header), size, make([]byte, size)))
		for i := range p.arena.parts {
			require.Equal(t, i < used, p.arena.parts[i].Load() != nil)
		}
	}
}

func TestAClaimShowsBeforeItsRecord(t *testing.T) {
	p, c := ends()
	p.PushFunc(&transports.Header{7}, func(position uint32) {
		require.Equal(t, c.Position(), position)
		require.True(t, c.Before(c.Claimed()))
		require.Nil(t, c.Next())
	})
	require.Equal(t, transports.Header{7}, c.Next().Header)
}

func TestTheStartOfAPayloadCanBeReadWhileTheRestIsWritten(t *testing.T) {
	const producers, each = 2, 5000
	p, c := ends()
	var all sync.WaitGroup
	defer all.Wait()
	for range producers {
		all.Go(func() {
			for number := range each {
				memory, size := bytes.Repeat([]byte{byte(number)}, 2000), 1+number%1000
				data := typemap.Box(memory, 1, 0, []int{size}, []int{1 + number%2})
				for !p.PushPacked(&transports.Header{uint64(byte(number))}, uint32(size), data.Whole(), CacheLine) {
					runtime.Gosched()
				}
			}
		})
	}
	wrong := 0
	check := func(payload []byte) { wrong += len(payload) - bytes.Count(payload, []byte{byte(c.Head().Header[0])}) }
	for range producers * each {
		for polls := 1; c.Next() == nil; polls++ {
			if c.HasBegun(c.Position()) {
				check(c.Begun(c.Head().Length))
			}
			if polls%100 == 0 {
				runtime.Gosched()
			}
		}
		s := c.Head()
		if bytes.Count(c.Pop(s, s.Length), []byte{byte(s.Header[0])}) != int(s.Length) {
			wrong++
		}
		c.Release()
	}
	require.Zero(t, wrong)
}

func TestPayloadsStayInTheUsablePartOfTheArena(t *testing.T) {
	f := New(small, small.Arena)
	p, c := &Producer{FIFO: f}, &Consumer{FIFO: f}
	pass := func(size uint32) bool {
		if !p.Push(&transports.Header{}, size, make([]byte, size)) {
			return false
		}
		c.Pop(c.Next(), size)
		c.Release()
		return true
	}
	for usable := small.Arena / 4; usable < small.Arena; usable += small.Arena / 4 {
		p.SetUsable(usable)
		require.True(t, pass(small.Arena/4))
		require.False(t, pass(Inline+1), "although the consumer has freed all")
		for range 3 * small.Slots {
			require.True(t, pass(Inline))
		}
	}
	p.SetUsable(small.Arena)
	for range 10 {
		require.True(t, pass(small.Arena/4))
	}
}
