package runtime

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"time"

	"github.com/mpigo/mpigo/internal/bootstrap"
)

// inquiryPatience is how long a report that a signal or the launcher asks for waits for a process.
const inquiryPatience = 2 * time.Second

// Report says what every rank of the job is doing. ctx must end with the job.
func (c *Comm) Report(ctx context.Context) (string, error) {
	p := c.group.process
	if err := c.Actor.Interrupted(ctx); err != nil {
		return "", err
	}
	text, err := p.watcher.Describe(ctx, p.directory.name)
	if err != nil {
		err = c.Actor.Interrupted(ctx)
	}
	return text, err
}

// describe is Report for a user who looks at the job from outside.
func (p *process) describe() string {
	ctx, cancel := context.WithTimeout(p.job.Context(), inquiryPatience)
	defer cancel()
	text, _ := p.watcher.Describe(ctx, p.directory.name) // it names the processes that are late
	return text
}

// reportOnSignal logs a report for each reportSignal until stop is closed, if the job has the
// process to itself and no launcher does so. Slurm and Hydra signal every process, so only the
// first answers.
func (p *process) reportOnSignal(running *sync.WaitGroup, stop <-chan struct{}) {
	_, supervised := p.bootstrap.(bootstrap.Supervised)
	if !p.Exclusive || supervised || p.identity.Process > 0 || reportSignal == nil || signal.Ignored(reportSignal) {
		return
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, reportSignal)
	running.Go(func() {
		defer signal.Stop(signals)
		for {
			select {
			case <-signals:
				p.Logger.Warn(p.describe())
			case <-stop:
				return
			}
		}
	})
}
