package pml

import (
	"context"

	"github.com/mpigo/mpigo/internal/ranks"
	"github.com/mpigo/mpigo/internal/stacks"
)

// An Owner is asked about a request only while that is in flight.
type Owner interface{ Purpose() Purpose }

// A Purpose is the user's call behind a request.
type Purpose struct {
	Call    string
	Comm    Context
	Members ranks.Set
	Site    stacks.Site     // under the parameter check
	Context context.Context // that can end it, or nil

	Collective Collective
}

// A Collective identifies one on its communicator. The zero value is none.
type Collective struct {
	Sequence int       // from 1; agreements count down from -1
	Digest   Signature // of the arguments that all ranks must share
}
