package deadlock

import (
	"runtime"
	"time"
)

const (
	// quietFor is how long nothing must move before a process is examined. If that takes a
	// profile, it is quietForProfile, or quietPerGoroutine for each if that is longer.
	quietFor          = 500 * time.Millisecond
	quietForProfile   = 1500 * time.Millisecond
	quietPerGoroutine = 100 * time.Microsecond

	// The time from one wave to the next. It grows while messages are under way.
	betweenWaves    = time.Second
	maxBetweenWaves = 4 * time.Second
	// beforeSuspicion is the time before the wave that a suspicion needs beyond a verdict's.
	beforeSuspicion = 1500 * time.Millisecond

	// A goroutine outside the library can block or end unnoticed, so the wait between
	// examinations stops growing at maxWait, or at maxIdleWait once all ranks are blocked.
	// But it is never less than thrift times what one takes.
	maxWait     = 2 * time.Second
	maxIdleWait = time.Minute
	thrift      = 50

	// In a synctest bubble a long wait costs nothing, and the last timer must run out
	// for synctest to see that a goroutine is stuck outside the library.
	maxSimulatedWait = 24 * time.Hour
)

// A pace spaces the examinations of a process.
type pace struct {
	quietSince time.Time
	wait       time.Duration
	affordable time.Time // when the last examination will have been paid for
}

// restart returns the wait for the first look after something has moved.
func (p *pace) restart(now time.Time) time.Duration {
	p.quietSince = now
	return p.hurry()
}

// hurry returns the shortest wait, from which later ones grow again.
func (p *pace) hurry() time.Duration {
	p.wait = quietFor
	return p.wait
}

// untilProfile returns how much too early it is for a look that starts with a profile.
func (p *pace) untilProfile(now time.Time) time.Duration {
	quiet := max(quietForProfile, time.Duration(runtime.NumGoroutine())*quietPerGoroutine)
	return max(p.quietSince.Add(quiet).Sub(now), p.affordable.Sub(now))
}

// after returns the wait that follows an examination, of at most longest if it can, or 0 if
// only a change is to bring another.
func (p *pace) after(start, end time.Time, longest time.Duration) time.Duration {
	price := thrift * end.Sub(start)
	p.affordable = end.Add(price)
	p.wait *= 2
	switch {
	case longest == 0:
		return 0
	case !isSimulated(start):
		p.wait = max(min(p.wait, longest), price)
	case p.wait >= maxSimulatedWait:
		return 0
	}
	return p.wait
}

// isSimulated reports whether now comes from the clock of a bubble, which has no
// monotonic reading.
func isSimulated(now time.Time) bool { return now == now.Round(0) } //nolint:staticcheck // Equal ignores that reading
