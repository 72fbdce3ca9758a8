package deadlock

import (
	"context"
	"slices"
	"time"

	"github.com/mpigo/mpigo/actors"
)

// A Reporter asks the watchers of a job what its ranks are doing.
type Reporter struct {
	job       *actors.Job
	questions *actors.Topic[note]
	answers   *actors.Tray[answer]

	turn     chan struct{} // holds a token while a request is open
	requests int
}

func newReporter(job *actors.Job, questions *actors.Topic[note]) *Reporter {
	return &Reporter{job: job, questions: questions, answers: actors.NewTray[answer](job, actors.ReportTopic), turn: make(chan struct{}, 1)}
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

// gather returns the live processes whose statement is missing when ctx ends.
func (r *Reporter) gather(ctx context.Context, all *report) (silent []int) {
	r.requests++
	silent = r.job.Live()
	r.questions.Send(note{Report: r.requests}, slices.Clone(silent)...)
	review := time.NewTicker(betweenWaves) // a process that the job outlives will never answer
	defer review.Stop()
	for len(silent) > 0 {
		select {
		case <-ctx.Done():
			return silent
		case <-review.C:
			live := r.job.Live()
			silent = slices.DeleteFunc(silent, func(process int) bool { return !has(live, process) })
		case <-r.answers.Filled:
			for _, d := range r.answers.Take() {
				if d.Note.Wave == r.requests {
					all.add(d.Note.Statement)
					silent = slices.DeleteFunc(silent, func(process int) bool { return process == d.From })
				}
			}
		}
	}
	return nil
}
