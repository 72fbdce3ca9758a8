package hang

import (
	"context"

	"github.com/mpigo/mpigo/actors"
)

// A Reporter asks the watchers of a job what its ranks are doing.
type Reporter struct {
	job          *actors.Job
	requestTopic *actors.Topic[message]
	answers      *actors.Tray[answer]

	turn     chan struct{} // holds a token while a request is open
	requests int
}

func newReporter(job *actors.Job, requestTopic *actors.Topic[message]) *Reporter {
	return &Reporter{job: job, requestTopic: requestTopic, answers: actors.NewTray[answer](job, actors.ReportTopic), turn: make(chan struct{}, 1)}
}

// Describe says what every rank of the job is doing, without disturbing it. If ctx ends
// first, it returns ctx's error too, and the text names the processes that have not answered.
func (r *Reporter) Describe(ctx context.Context, name func(process int) string) (string, error) {
	var all report
	silent := r.job.Live()
	select {
	case r.turn <- struct{}{}:
		silent = r.gather(ctx, &all)
		<-r.turn
	case <-ctx.Done():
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
	live := r.job.Live()
	r.requestTopic.Send(message{Report: r.requests}, live...)
	return r.answers.Gather(ctx.Done(), live, func(a answer) bool {
		if a.Wave == r.requests {
			all.add(a.Dump)
		}
		return a.Wave == r.requests
	})
}
