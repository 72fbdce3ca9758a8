package bootstrap

// MaxExchanges is how often a process may call Exchange: for its card, and for the outcome of its probes.
const MaxExchanges = 2

// Exchanges collects what the processes of a job publish. Its owner locks it.
type Exchanges struct {
	rounds    [MaxExchanges]Round
	published []uint8 // how often each process has
}

// A Round is one exchange.
type Round struct {
	Cards    [][]byte      // by process; anyone may read them once it is complete
	Complete chan struct{} // closed when all are in
	missing  int
}

// NewExchanges returns those of a job of that many processes.
func NewExchanges(processes int) *Exchanges {
	x := &Exchanges{published: make([]uint8, processes)}
	for i := range x.rounds {
		x.rounds[i] = Round{Complete: make(chan struct{}), missing: processes}
	}
	return x
}

// Next returns the round that the next card of a process belongs to, or nil if it has published too many.
func (x *Exchanges) Next(process int) *Round {
	if x.published[process] == MaxExchanges {
		return nil
	}
	return &x.rounds[x.published[process]]
}

// Add enters the next card of a process, and returns what Next did.
func (x *Exchanges) Add(process int, card []byte) *Round {
	r := x.Next(process)
	if r == nil {
		return nil
	}
	if r.Cards == nil {
		r.Cards = make([][]byte, len(x.published))
	}
	x.published[process]++
	r.Cards[process] = card
	r.missing--
	if r.missing == 0 {
		close(r.Complete)
	}
	return r
}
