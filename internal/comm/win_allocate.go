package comm

import (
	"fmt"
	"math"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/hostmem"
)

// The processes of AllocWin that reach each other by the transport shm share one segment. The
// lowest of them, their provider, makes it. A process that shares with none takes private memory.

// provider returns the lowest process that this one can share memory with.
func (b *windowBuilder) provider() int {
	for process := range b.Process() {
		if b.Comm().Route(b.RankOf(process)).First[0].Module.Transport == "shm" {
			return process
		}
	}
	return b.Process()
}

// providerOf returns that of a process. Each has chosen alone, and may have chosen one that has a provider itself.
func providerOf(process int, cards []windowCard) int {
	if provider := cards[process].Provider; cards[provider].Provider == provider {
		return provider
	}
	return process
}

// A handover is what a provider tells the others.
type handover struct {
	Ticket hostmem.Ticket
	Err    *fault.Portable
}

// allocate maps the parts that this process can address, or says why it cannot.
func (b *windowBuilder) allocate(cards []windowCard) *fault.Portable {
	if err := b.checkLens(); err != nil {
		return fault.Port(err) // every process finds that
	}
	own, provider := b.Process(), providerOf(b.Process(), cards)
	var ranks []int
	var size, from, to int // of all their parts, and the bounds of this process's
	for process := range cards {
		if providerOf(process, cards) != provider {
			continue
		}
		start := size
		for _, rank := range b.ranks[process] {
			ranks, size = append(ranks, rank), size+b.window.Footprint(rank)
		}
		if process == own {
			from, to = start, size
		}
	}

	var memory []byte
	var offer handover
	var err error
	if to-from == size {
		memory, err = hostmem.Private(size)
	} else if provider == own {
		b.segment, offer.Ticket, err = hostmem.Create(size)
	}
	b.keepSegment()
	offer.Err = b.explain(err)
	offers := allgather(b.Leader, offer)
	if offers == nil || offers[provider].Err != nil {
		return offer.Err
	}
	if memory == nil {
		memory, err = b.commit(offers[provider].Ticket, from, to)
	}
	if err != nil {
		return b.explain(err)
	}
	for _, rank := range ranks {
		memory = b.window.Map(rank, memory)
	}
	return nil
}

// commit returns the shared segment, once this process has allocated its range of that.
func (b *windowBuilder) commit(ticket hostmem.Ticket, from, to int) (memory []byte, err error) {
	if b.segment == nil {
		b.segment, err = hostmem.Attach(b.Comm().until(b.k.ctx), ticket)
		if err != nil {
			return nil, err
		}
		b.keepSegment()
	}
	return b.segment.Bytes(), b.segment.Commit(from, to)
}

func (b *windowBuilder) keepSegment() {
	if b.segment != nil {
		b.window.Defer(b.segment.Release)
	}
}

// checkLens refuses lengths that are negative, or whose footprints no int could add up.
func (b *windowBuilder) checkLens() error {
	w, total := b.window, 0.0
	for rank, part := range w.Parts {
		if part.Len < 0 {
			return fault.Classify(fmt.Sprintf("%v: n is %d on rank %d", fault.ErrArg, part.Len, rank), fault.ErrArg, fault.ErrCount)
		}
		total += float64(part.Len) * float64(w.ElementSize)
	}
	if total > math.MaxInt/2 {
		return fmt.Errorf("not enough memory: the ranks ask for %.0f bytes, which is more than a process can address", total)
	}
	return nil
}

func (b *windowBuilder) explain(err error) *fault.Portable {
	if err == nil {
		return nil
	}
	return fault.Port(fmt.Errorf("the process of rank %d on %s: %w", b.Comm().Rank, b.Comm().Hostname(), fault.Advise(err)))
}
