package mpi

import "time"

// Now returns the current time: that of [time.Now] in an ordinary job or if c is nil, and the
// virtual time in a simulated job. A program that times itself with Now is timed rightly in both.
func (c *Comm) Now() time.Time {
	if !c.exists() {
		return time.Now()
	}
	return c.comm.Now()
}

// Sleep pauses the caller for d on the clock of [Comm.Now], or not at all if d is not positive.
// In a simulated job, where computing takes no time, it stands for computing too.
//
// The rank's non-blocking operations advance meanwhile. Sleep returns early with [ErrAborted] if
// the job fails, and with the context's error if one from [Comm.WithContext] ends.
// It works on a communicator that has been revoked.
func (c *Comm) Sleep(d time.Duration) error {
	err := c.checkLocal()
	if err == nil {
		err = c.comm.Sleep(c.ctx, d)
	}
	return c.wrap("Sleep", err)
}

// checkLocal says why a call that involves no other rank cannot start, or returns nil.
func (c *Comm) checkLocal() error {
	if err := c.intact(); err != nil || c.ctx == nil {
		return err
	}
	return c.ctx.Err()
}
