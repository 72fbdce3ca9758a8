package launch

import (
	"crypto/rand"

	"github.com/mpigo/mpigo/internal/launch/routed"
	"github.com/mpigo/mpigo/internal/oob"
)

// startAll has every host start its processes.
func (s *supervisor) startAll() {
	id, first, byRank := rand.Text(), s.processes[0].host, s.job.byRank()
	for _, h := range s.hosts {
		order := startOrder{
			Welcome: oob.Welcome{
				Job: id, Host: h.Name, Processes: len(s.processes), Size: s.size,
				OneMachine: len(first.processes) == len(s.processes), EnoughCores: h.enoughCores, DisplayMap: s.job.DisplayMap,
				RepeatsExchange: true, Simulation: s.job.Simulation,
			},
			Stdin: s.job.Stdin, ByRank: byRank, Merge: s.job.Merge, OutputTimeout: s.params().OutputTimeout,
			Direct: len(s.processes) == 1 && h.member == routed.Root && !byRank,
		}
		// Nobody waits for a job's only process, which may sit in a debugger.
		if len(s.processes) > 1 {
			order.Welcome.SendHeartbeats, order.PeerTimeout = true, s.params().PeerTimeout
		}
		for _, p := range h.processes {
			order.Placements = append(order.Placements, p.placement)
			order.RelayInput = order.RelayInput || p.readsStdin(s.job.Stdin) && s.relaysInput(h)
		}
		if order.RelayInput {
			s.input.readers = append(s.input.readers, h)
		}
		s.relays.Go(func() { s.relayOutput(h) })
		s.order(h, order)
	}
}
