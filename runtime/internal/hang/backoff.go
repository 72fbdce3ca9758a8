package hang

import (
	"time"

	"github.com/mpigo/mpigo/internal/pace"
)

const (
	// quietFor is how long nothing must move before a process is examined. An examination that needs a
	// profile waits for quietForProfile, or for quietPerGoroutine times the number of goroutines if
	// that is longer.
	quietFor          = 500 * time.Millisecond
	quietForProfile   = 1500 * time.Millisecond
	quietPerGoroutine = 100 * time.Microsecond

	// The time from one wave to the next. It grows while messages are in flight.
	betweenWaves    = time.Second
	maxBetweenWaves = 4 * time.Second
	// A suspicion needs one more wave than a verdict does. beforeSuspicion is the wait for it.
	beforeSuspicion = 1500 * time.Millisecond

	// A goroutine outside the library can block or end unnoticed, so the wait between
	// examinations stops growing at maxWait, or at maxIdleWait once all ranks are blocked.
	maxWait     = 2 * time.Second
	maxIdleWait = time.Minute
	// gapPerGoroutine spaces the profiles of a large process so that they take about 2% of a core. It
	// is a constant because a cost measured on a busy machine could put off the next profile for
	// minutes.
	gapPerGoroutine = time.Millisecond

	// In a synctest bubble a long wait costs nothing, and the last timer must run out
	// for synctest to see that a goroutine is stuck outside the library.
	maxSimulatedWait = 24 * time.Hour
)

// A backoff spaces the examinations of a process.
type backoff struct {
	quietSince time.Time
	profiled   time.Time // when the last examination ended that was allowed a profile
	wait       time.Duration
}

// restart returns the wait for the first check after something has moved.
func (p *backoff) restart(now time.Time) time.Duration {
	p.quietSince = now
	return p.shorten()
}

// shorten resets the wait to its minimum and returns it. Later waits grow from there.
func (p *backoff) shorten() time.Duration {
	p.wait = pace.Watch.Of(quietFor)
	return p.wait
}

// untilProfile returns the time left until a profile of that many goroutines is allowed.
func (p *backoff) untilProfile(now time.Time, goroutines int) time.Duration {
	n := time.Duration(goroutines)
	quiet := p.quietSince.Add(pace.Watch.Of(max(quietForProfile, n*quietPerGoroutine)))
	return max(quiet.Sub(now), p.profiled.Add(pace.Watch.Of(n*gapPerGoroutine)).Sub(now))
}

// next returns the wait that follows an examination. It doubles, up to longest or to the gap that
// this many goroutines need. 0 means that only a change is to trigger another examination.
func (p *backoff) next(now time.Time, goroutines int, longest time.Duration) time.Duration {
	p.wait *= 2
	switch {
	case longest == 0:
		return 0
	case !pace.InBubble(now):
		p.wait = min(p.wait, pace.Watch.Of(max(longest, time.Duration(goroutines)*gapPerGoroutine)))
	case p.wait >= maxSimulatedWait:
		return 0
	}
	return p.wait
}
