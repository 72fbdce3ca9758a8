package runtime

import (
	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/params"
	"github.com/mpigo/mpigo/internal/ranks"
	"github.com/mpigo/mpigo/runtime/internal/hang"
)

// connect starts what the processes do together beside their ranks, and gives the
// job its directory.
func (p *process) connect() error {
	p.watcher = hang.New(p.job, p.job.Scope(p.Exclusive, Run), hang.Policy{
		Detect: p.Params.Deadlock != params.DeadlockOff, Abort: p.Params.Deadlock == params.DeadlockAbort,
	}, p.Logger)
	p.agreements, p.receipts = p.newAgreements(), newReceipts(p.job, p.Params.Check)
	if p.Params.Trace != "" || p.Params.Stats {
		p.prepareTrace()
	}
	p.world = p.newShape(ranks.First(p.identity.Size)).newGroup(pml.World)
	p.job.Connect(&actors.Directory{World: &p.world.Group, Owners: p.directory.owners, Routes: p.routes, Name: p.directory.name})

	launcher, supervised := p.bootstrap.(bootstrap.Supervised)
	if !supervised {
		return nil
	}
	launcher.OnInquiry(p.describe)
	if p.outlivesProcesses = p.Recovery; !p.Recovery {
		return nil
	}
	p.job.OutliveProcesses()
	return launcher.Outlive(p.job.Context(), p.job.Bury)
}

// outlived is told of a rank of this process that the job outlives.
func (p *process) outlived(failure error) {
	p.Logger.Warn("the job goes on without " + failure.Error())
}

// lost has the launcher decide about a process that this one cannot reach.
func (p *process) lost(loss *fault.Lost) {
	if launcher, supervised := p.bootstrap.(bootstrap.Supervised); supervised {
		launcher.Suspect(loss)
	}
}

// died is told of a process that the job outlives.
func (p *process) died() {
	p.bereave()
	p.agreements.MarkFailed()
}
