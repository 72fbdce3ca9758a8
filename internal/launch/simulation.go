package launch

import (
	"fmt"

	"github.com/mpigo/mpigo/internal/oob"
)

// unsimulated is the failure of a process that was asked for a simulation, and has exited before
// it published its card. A program of an older library joins, and refuses the welcome.
func (p *process) unsimulated() *failure {
	why := "it did not call mpi.Main or mpi.Join"
	if p.joined {
		why = "build it with the version of mpigo that mpirun-go has"
	}
	return p.lost(max(p.exit.Status, StatusFailed), p.exit.How+" without having simulated anything; "+why)
}

// describePrediction is the launcher's last message on a simulated job.
func (s *supervisor) describePrediction(p *oob.Prediction) string {
	return fmt.Sprintf("predicted time %v for %s, with %s and %s (seed %d)\n"+
		"This is a prediction from a simulation. It leaves out computing, except where Comm.Sleep stands for that.",
		p.Elapsed, counted(int64(s.size), "rank"), counted(p.Messages, "message"), counted(p.Bytes, "byte"), s.job.Simulation.Seed)
}

func counted(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
