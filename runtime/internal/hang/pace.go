package hang

import "time"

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
	maxWait     = 2 * time.Second
	maxIdleWait = time.Minute
	// restPerGoroutine keeps the profiles of a large process to about 2% of a core. It goes by
	// their usual cost, as one that was timed on a busy machine would put off the next for minutes.
	restPerGoroutine = time.Millisecond

	// In a synctest bubble a long wait costs nothing, and the last timer must run out
	// for synctest to see that a goroutine is stuck outside the library.
	maxSimulatedWait = 24 * time.Hour
)

// A pace spaces the examinations of a process.
type pace struct {
	quietSince time.Time
	profiled   time.Time // when the last examination ended that was allowed a profile
	wait       time.Duration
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

// untilProfile returns how much too early it is for a profile of so many goroutines.
func (p *pace) untilProfile(now time.Time, goroutines int) time.Duration {
	n := time.Duration(goroutines)
	quiet := p.quietSince.Add(max(quietForProfile, n*quietPerGoroutine))
	return max(quiet.Sub(now), p.profiled.Add(n*restPerGoroutine).Sub(now))
}

// next returns the wait that follows an examination, which grows to longest or to what so many
// goroutines need. It is 0 if only a change is to bring another.
func (p *pace) next(now time.Time, goroutines int, longest time.Duration) time.Duration {
	p.wait *= 2
	switch {
	case longest == 0:
		return 0
	case !isSimulated(now):
		p.wait = min(p.wait, max(longest, time.Duration(goroutines)*restPerGoroutine))
	case p.wait >= maxSimulatedWait:
		return 0
	}
	return p.wait
}

// isSimulated reports whether now comes from the clock of a bubble, which has no
// monotonic reading.
func isSimulated(now time.Time) bool { return now == now.Round(0) } //nolint:staticcheck // Equal ignores that reading
