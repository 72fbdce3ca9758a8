package oob

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/internal/bootstrap"
)

// A Welcome tells a process its place in the job. Most fields are those of
// [bootstrap.Identity].
type Welcome struct {
	Job, Host               string
	Hostname                string `json:",omitempty"`
	Processes, Size         int
	Ranks                   bootstrap.RankSet `json:",omitempty"`
	OneMachine, EnoughCores bool
	DisplayMap              bool
	// SendOutput asks for each rank's lines over the control connection.
	SendOutput bool
	// SendHeartbeats asks for those. A launcher that does not know them never asks,
	// and a program that does not know them is not watched by them.
	SendHeartbeats bool
	// RepeatsExchange says that cards may be traded again. A launcher that does not know that ignores the second.
	RepeatsExchange bool
	Simulation      *Simulation `json:",omitempty"` // nil for an ordinary job
}

// A welcomeBody has consecutive ranks as First and Count, and others as Ranks.
type welcomeBody struct {
	Welcome
	First, Count int
}

func (w Welcome) frame() frame {
	f, body := frame{kind: kindWelcome, number: versionScattered}, welcomeBody{Welcome: w}
	if len(w.Ranks) == 1 && w.Ranks[0].Step == 1 {
		f.number, body.First, body.Count, body.Ranks = version, w.Ranks[0].First, w.Ranks[0].Count, nil
	}
	if w.Simulation != nil {
		f.number, body = versionSimulated, welcomeBody{Welcome: w}
	}
	f.body, _ = json.Marshal(body) // it cannot fail for these types
	return f
}

// parseWelcome returns a Welcome whose counts are within the limits of a job.
func parseWelcome(f frame) (w Welcome, err error) {
	if f.number < version || f.number > versionSimulated {
		return w, fmt.Errorf("it speaks control version %d and this program %d; build both with one version of mpigo",
			f.number, versionSimulated)
	}
	var body welcomeBody
	if err := json.Unmarshal(f.body, &body); err != nil {
		return w, fmt.Errorf("%w: %w", ErrProtocol, err)
	}
	w = body.Welcome
	if f.number == version {
		w.Ranks = bootstrap.RankSet{{First: body.First, Count: body.Count, Step: 1}}
	}
	if w.Processes < 1 || w.Processes > w.Size || w.Size > bootstrap.MaxRanks || !w.Ranks.Within(w.Size) {
		return w, fmt.Errorf("%w: no job of %d ranks in %d processes has the ranks %v",
			ErrProtocol, w.Size, w.Processes, []bootstrap.Run(w.Ranks))
	}
	return w, nil
}

func (w Welcome) identity(t Ticket) bootstrap.Identity {
	ranks := slices.AppendSeq(make([]int, 0, w.Ranks.Len()), w.Ranks.All())
	return bootstrap.Identity{
		Job: w.Job, Secret: []byte(t.secret), Host: w.Host, Hostname: w.Hostname, Process: t.process, Processes: w.Processes,
		Size: w.Size, Ranks: ranks, OneMachine: w.OneMachine, EnoughCores: w.EnoughCores, DisplayMap: w.DisplayMap,
	}
}
