package stacks

// Scheduled names the functions by which a stack shows that a simulation has started its
// goroutine, and that the goroutine is waiting for its turn.
type Scheduled struct{ Outermost, Suspended string }

// A Turn is what a profile shows about the goroutine that has the turn in a simulation.
type Turn struct {
	Activity
	// Helped says that a goroutine which some rank has started by itself is not blocked, and Busy that one from outside the job runs.
	Helped, Busy bool
	Polling      bool // it waits for a pipe or a socket
}

// Asleep reports whether the goroutine is in time.Sleep.
func (t Turn) Asleep() bool { return t.State == sleeping }

// Turn takes a profile.
func (s *Scope) Turn(frames Scheduled) Turn {
	t := Turn{Activity: Activity{State: running}}
	for _, r := range goroutines(profiles.begun.Load()) {
		switch state, blocked := stateOf(r.stack); {
		case hasFrame(r.stack, frames.Suspended, module+"internal/stacks.takeProfile") || awaitsSignals(r.stack):
		case r.label(JobLabel) != s.Label:
			t.Busy = t.Busy || state == running
		case hasFrame(r.stack, frames.Outermost):
			t.Activity = activityOf(r.stack)
			t.Polling = hasFrame(r.stack, "internal/poll.runtime_pollWait")
			t.Blocked = t.Blocked && !hasFrame(r.stack, s.Launch) // or it waits for a job of its own
		default:
			t.Helped = t.Helped || !blocked
		}
	}
	return t
}

// ConfirmTurn is Confirm for Turn.
func (s *Scope) ConfirmTurn(frames Scheduled, holds func(Turn) bool) bool {
	return repeat(affordable(), func() Turn { return s.Turn(frames) }, holds)
}
