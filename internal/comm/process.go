package comm

import (
	"context"
	"sync"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/agree"
	"github.com/mpigo/mpigo/internal/check"
	"github.com/mpigo/mpigo/internal/modex"
	"github.com/mpigo/mpigo/internal/trace"
	"github.com/mpigo/mpigo/sbgp"
)

// A Process is what the communicators of one process share. The wire-up fills it in.
type Process struct {
	Job         *actors.Job
	Index       int    // in the job
	Hostname    string // what its host calls itself, if the directory may have another name for it
	Directory   *modex.Directory
	Routes      pml.Routes
	Sbgp        []sbgp.Component
	Settings    collectives.Settings
	Check       bool              // the parameter
	GivenParams map[string]string // the parameters that have been set

	Agreements *agree.Machine   // only the job actor may call it
	Misuses    *check.MisuseLog // nil without the parameter check
	Sends      check.Sends      // empty without the parameter check
	Recorder   *trace.Recorder  // nil without the parameters trace and stats
	// Describe says what every rank of the job is doing.
	Describe func(context.Context) (string, error)

	pools *pools

	sharing check.Sharing

	cleanups sync.Map // its keys are *func()
}

// NewProcess returns one whose exported fields are yet to be filled in.
func NewProcess() *Process { return &Process{pools: new(pools)} }

// pools holds what the ranks of a process reuse. Go keeps a pool for two collections after its last
// use. So that the job does not stay with it, this is an object apart, and its items refer to no rank.
type pools struct{ operations, waitSets, collectives sync.Pool }

// endless is the context that never ends.
var endless context.Context
