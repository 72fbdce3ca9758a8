package simulation

import (
	"context"
	"time"
)

// A Supervisor ends a job that cannot go on, or says why it is standing still.
type Supervisor interface {
	// Deadlocked is called on a scheduled goroutine when nothing can happen, or nothing but polls.
	Deadlocked(polling bool)
	// AwaitsDeadline is called once in a while when nothing can happen until a deadline in real time.
	AwaitsDeadline(deadline time.Time)
	// Stalled is called once in a while when a goroutine of a rank has had the turn for so long.
	// It reports whether it has ended the job, which is to go on without the goroutine.
	Stalled(rank int, duration time.Duration) bool
}

// Run looks at the run every so often. Once it has gone on without a goroutine, it gives others less time.
const (
	interval      = 500 * time.Millisecond
	shortInterval = 50 * time.Millisecond
)

// Run takes steps until there is none. The context is the job's.
func (s *Scheduler) Run(ctx context.Context, supervisor Supervisor) {
	s.polls.deadlock = func() { supervisor.Deadlocked(true) }
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for deadlocked := false; ; {
		if !s.takeSteps(ticker, supervisor) {
			s.finishWithout(ticker)
			return
		}
		s.mu.Lock()
		live, expiring := s.live, s.contexts.expiring(ctx)
		s.mu.Unlock()
		switch {
		case live == 0 || deadlocked:
			return
		case expiring != nil:
			s.await(ctx, expiring, ticker, supervisor)
		default:
			deadlocked = true
			s.Go(NoRank, func() { supervisor.Deadlocked(false) })
		}
	}
}

// resume has a new goroutine take steps, whoever has the turn.
func (s *Scheduler) resume() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.live, s.running = s.live+1, true
	go (&goroutine{scheduler: s, rank: NoRank, function: func() {}}).run()
}

// A status is what Run sees.
type status struct {
	steps      uint64
	rank, live int
	running    bool
}

func (s *Scheduler) status() status {
	s.mu.Lock()
	defer s.mu.Unlock()
	return status{s.steps, s.turn.rank, s.live, s.running}
}

// takeSteps returns once there is none, or with false if the supervisor has given up the goroutine that has the turn.
func (s *Scheduler) takeSteps(ticker *time.Ticker, supervisor Supervisor) bool {
	last, since := s.status(), time.Now()
	for s.resume(); ; {
		select {
		case <-s.changed:
			if !s.status().running {
				return true
			}
		case <-ticker.C:
			if now := s.status(); now.steps != last.steps {
				last, since = now, time.Now()
			} else if now.running && supervisor.Stalled(now.rank, time.Since(since)) {
				return false
			}
		}
	}
}

// await returns once a context has expired, the job has ended, or a goroutine from outside has enabled a step.
func (s *Scheduler) await(job, expiring context.Context, ticker *time.Ticker, supervisor Supervisor) {
	for deadline, _ := expiring.Deadline(); ; {
		select {
		case <-ticker.C:
			supervisor.AwaitsDeadline(deadline)
			continue
		case <-s.changed:
		case <-expiring.Done():
		case <-job.Done():
		}
		return
	}
}

// finishWithout lets the goroutines of a job that has been ended return, although one keeps the turn. That one may wake, and
// others may stall too. So each stall starts twice as many turns as the last, and from here on goroutines may run at once.
func (s *Scheduler) finishWithout(ticker *time.Ticker) {
	ticker.Reset(shortInterval)
	for turns := 1; ; turns *= 2 {
		before := s.status()
		for range min(turns, before.live) {
			s.resume()
		}
		now := s.status()
		for last := (status{}); now.steps != last.steps && now.live > 0; {
			<-ticker.C
			last, now = now, s.status()
		}
		if now.live == 0 || now.steps == before.steps && !now.running {
			return
		}
	}
}
