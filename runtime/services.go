package runtime

import (
	"context"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/internal/agree"
	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/control"
	"github.com/mpigo/mpigo/internal/params"
	"github.com/mpigo/mpigo/runtime/internal/hang"
)

// startServices starts what the processes do together beside their ranks. It needs the routes.
func (p *process) startServices() error {
	job := actors.Inspector{Job: p.Job}
	watch := p.newWatcher(job)
	p.receipts = newReceipts(job, p.Params.Check)
	p.Job.Do(p.startAgreements)
	if err := p.joinLauncher(); err != nil {
		return err
	}
	watch()
	p.reportOnSignal()
	if p.Recorder != nil {
		p.startTracing()
	}
	return nil
}

// newWatcher readies the reports on the job, and returns what starts the search for hangs. A simulation does that itself.
func (p *process) newWatcher(job actors.Inspector) (start func()) {
	if p.simulated != nil {
		p.Describe = p.simulated.watcher.Describe
		return func() {}
	}
	watcher := hang.New(job, job.Scope(p.Exclusive, Run), hang.Policy{
		Detect: p.Params.Deadlock != params.DeadlockOff, Abort: p.Params.Deadlock == params.DeadlockAbort,
	}, p.Logger)
	p.Describe = func(ctx context.Context) (string, error) { return watcher.Describe(ctx, p.Directory.Name) }
	return func() { p.services.Go(func() { watcher.Run(p.finished) }) }
}

// decisionBatch is enough that forgetting decisions adds only a few percent to the messages of agreements.
const decisionBatch = 32

// startAgreements runs on the job actor, so that the machine reads no message before it can send.
func (p *process) startAgreements() {
	job := p.Job
	p.Agreements = agree.New(agree.World{
		Process: p.Index, Owners: p.Directory.Owners, FaultTolerant: p.Recovery, Batch: decisionBatch, Live: job.Control.Live,
		Knowledge: job.Failures.Knowledge, HasFreed: job.Router.OneSided.Lacks,
	})
	p.Agreements.Send = control.NewChannel(job.Control, control.Agreement, p.Agreements.Read).Send
}

// joinLauncher lets our own launcher, if there is one, ask for reports and decide about lost processes.
func (p *process) joinLauncher() error {
	launcher, supervised := p.bootstrap.(bootstrap.Supervised)
	if !supervised {
		return nil
	}
	launcher.OnReport(p.describe)
	if !p.Recovery || p.simulated != nil {
		return nil
	}
	p.Job.Failures.OutliveProcesses(p.Directory.Owners, launcher.Suspect)
	return launcher.Outlive(p.Job.Context(), p.Job.MarkDead)
}
