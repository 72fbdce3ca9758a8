package actors

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

// An inquiry that is told too seldom hangs the test, and one that is told too often panics.
func TestBerthsAreNeverSharedAndAnswerEachInquiryOnce(t *testing.T) {
	job := new(Job)
	r := &Rank{job: job}
	job.local = []*Rank{r}

	var occupants sync.Map
	var calls sync.WaitGroup
	var done atomic.Bool
	for range 4 {
		calls.Go(func() {
			for !done.Load() {
				b := r.park(sleeping)
				_, shared := occupants.LoadOrStore(b, true)
				assert.False(t, shared)
				runtime.Gosched()
				occupants.Delete(b)
				r.leave(b, Moved)
			}
		})
	}
	for range 20_000 {
		job.Inquire()
		runtime.Gosched()
	}
	done.Store(true)
	calls.Wait()
	assert.False(t, job.AllParked())
}
