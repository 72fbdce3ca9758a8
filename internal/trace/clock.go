package trace

// A reading compares another host's clock with this one's.
type reading struct {
	at     Time // by the other host's clock
	offset Time // to add to the other host's time
}

// pings is the number of round trips for a reading, which uses the quickest.
const pings = 16

// read returns a reading that is right to within half the quickest round trip. ask
// returns the other host's time, or false.
//
// Source: Cristian, "Probabilistic Clock Synchronization" (1989).
func read(now func() Time, ask func() (Time, bool)) (best reading, ok bool) {
	var quickest Time
	for range pings {
		sent := now()
		theirs, answered := ask()
		if !answered {
			break
		}
		if trip := now() - sent; !ok || trip < quickest {
			best, quickest, ok = reading{theirs, sent + trip/2 - theirs}, trip, true
		}
	}
	return best, ok
}

// A clock is the readings of one host: none, one, or one from each end of the job,
// which also shows its drift.
type clock []reading

// align converts a time on the other host's clock to this host's clock.
func (c clock) align(t Time) Time {
	if len(c) == 0 {
		return t
	}
	first, last := c[0], c[len(c)-1]
	if last.at <= first.at {
		return t + last.offset
	}
	share := min(max(float64(t-first.at)/float64(last.at-first.at), 0), 1)
	return t + first.offset + Time(share*float64(last.offset-first.offset))
}

func (c clock) alignPart(p *Part) {
	c.alignCalls(p.WireUp)
	for i := range p.Logs {
		l := &p.Logs[i]
		l.Start, l.End = c.align(l.Start), c.align(l.End)
		c.alignCalls(l.Calls)
		for i, m := range l.Messages {
			l.Messages[i].At.Time = c.align(m.At.Time)
		}
	}
}

func (c clock) alignCalls(calls []Call) {
	for i, call := range calls {
		calls[i].Start.Time, calls[i].End.Time = c.align(call.Start.Time), c.align(call.End.Time)
	}
}
