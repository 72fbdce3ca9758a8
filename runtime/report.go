package runtime

import (
	"context"
	"os"
	"os/signal"
	"time"

	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/pace"
)

// reportPatience is how long a report that a signal or the launcher asks for waits for a process.
const reportPatience = 2 * time.Second

// describe says what every rank is doing, for a user who looks at the job from outside.
func (p *process) describe() string {
	ctx, cancel := context.WithTimeout(p.Job.Context(), pace.Answer.Of(reportPatience))
	defer cancel()
	text, _ := p.Describe(ctx) // it names the processes that are late
	return text
}

// reportOnSignal logs a report for each reportSignal until the job has finished, if the job has the
// process to itself and no launcher does so. Slurm and Hydra signal every process, so only the
// first answers.
func (p *process) reportOnSignal() {
	_, supervised := p.bootstrap.(bootstrap.Supervised)
	if !p.Exclusive || supervised || p.identity.Process > 0 || reportSignal == nil || signal.Ignored(reportSignal) {
		return
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, reportSignal)
	p.services.Go(func() {
		defer signal.Stop(signals)
		for {
			select {
			case <-signals:
				p.Logger.Warn(p.describe())
			case <-p.finished:
				return
			}
		}
	})
}
