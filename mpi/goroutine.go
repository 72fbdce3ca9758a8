package mpi

import "fmt"

// Go calls f on a new goroutine of the rank, and returns a request that completes when f has
// returned. Its result is f's error, unchanged, which does not by itself fail the rank. A simulated
// job schedules this goroutine, and refuses the calls of one that a go statement has started.
//
// Only f can complete the request: [Request.Cancel] does nothing, and a wait goes on after the job
// has failed or c's context has ended. So an f that takes long should watch [Comm.Context].
// If f panics or calls runtime.Goexit, the job ends with that as the rank's error, and the result
// is [ErrAborted]. Under [WithRecovery] only the rank fails, unless its body has already returned
// nil. The result is then [ErrProcFailed], the rank's calls fail, its [Comm.Context] ends, and what
// the body returns is ignored.
//
// The job does not wait for a goroutine that outlives the rank's body, and its calls then give
// [ErrComm]. The parameter check reports a request that was never waited for.
// Go works on a communicator that has been revoked.
func (c *Comm) Go(f func() error) Request {
	err := c.checkLocal()
	if err == nil && f == nil {
		err = fmt.Errorf("%w: f is nil", ErrArg)
	}
	if err != nil {
		return c.refuse("Go", err)
	}
	return Request(c.comm.Go(f))
}
