package hang

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/internal/control"
)

// A Reporter asks the watchers of a job what its ranks are doing.
type Reporter struct {
	job     actors.Inspector
	channel *control.Channel[message]
	answers *control.Queue[answer]

	turn     *semaphore.Weighted // held while a request is open
	requests int
}

func newReporter(job actors.Inspector, channel *control.Channel[message]) *Reporter {
	return &Reporter{job: job, channel: channel, answers: control.NewQueue[answer](job.Control, control.Report), turn: semaphore.NewWeighted(1)}
}

// Describe says what every rank of the job is doing, without disturbing it. If ctx ends
// first, it returns ctx's error too, and the text names the processes that have not answered.
func (r *Reporter) Describe(ctx context.Context, name func(process int) string) (string, error) {
	var all report
	silent := r.job.Control.Live()
	if err := r.turn.Acquire(ctx, 1); err == nil {
		silent = r.gather(ctx, &all)
		r.turn.Release(1)
	}
	if len(silent) == 0 {
		return all.progress(), nil
	}
	for _, process := range silent {
		all.silent = append(all.silent, name(process))
	}
	return all.progress(), ctx.Err()
}

// gather returns the live processes whose dump is missing when ctx ends.
func (r *Reporter) gather(ctx context.Context, all *report) (silent []int) {
	r.requests++
	live := r.job.Control.Live()
	r.channel.Send(message{Report: r.requests}, live...)
	return r.answers.Gather(ctx.Done(), live, func(a answer) bool {
		if a.Wave == r.requests {
			all.add(a.Dump)
		}
		return a.Wave == r.requests
	})
}
