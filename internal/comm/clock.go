package comm

import (
	"context"
	"time"
)

// Now returns the time on the job's clock.
func (c *Comm) Now() time.Time {
	c.owner.pollClock()
	return c.owner.Now()
}

// Sleep returns after d on that clock, or says what has ended it sooner.
func (c *Comm) Sleep(ctx context.Context, d time.Duration) error {
	r := c.owner
	defer r.span("Sleep").End()
	if d <= 0 || r.Sleep(c.until(ctx), d) {
		return nil
	}
	return r.Err(ctx)
}
