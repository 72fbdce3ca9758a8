package daemons

import (
	"context"
	"fmt"
	"net/netip"
	"runtime/debug"
	"time"

	"github.com/mpigo/mpigo/internal/launch/agent"
	"github.com/mpigo/mpigo/internal/launch/hosts"
	"github.com/mpigo/mpigo/internal/launch/routed"
	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/internal/params"
)

// Flag is the first argument of an mpirun-go that is to call Join.
const Flag = "--daemon"

// protocol changes with the meaning of anything that daemons exchange.
const protocol = 5

// version must be the same for a launcher and its daemons.
func version() string {
	module := "(unknown)"
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Version
	}
	return fmt.Sprintf("%s with protocol %d", module, protocol)
}

// A Plan is what every member of the tree knows.
type Plan struct {
	Hosts  []hosts.Host // by member; the first is the launcher's
	Secret string
	Job    any // of a type that is registered with encoding/gob

	Agent   agent.Agent
	Preload bool   // mpirun-go itself is copied
	Prefix  string // if not empty, mpirun-go is first looked for in its bin

	params.Cluster
	PeerTimeout      time.Duration
	Include, Exclude []string // interface names and CIDR blocks
}

// Shape returns the tree that the members form.
func (p *Plan) Shape() routed.Tree {
	return routed.Tree{Shape: p.Routed, Radix: p.RoutedRadix, Members: len(p.Hosts)}
}

// limit gives a step of the launch its time.
func (p *Plan) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	return liveness.WithTimeout(ctx, p.LaunchTimeout, fmt.Errorf("no answer within %v (launch_timeout)", p.LaunchTimeout))
}

type invitation struct {
	Plan                       // without its Secret, since srun does not encrypt
	Sealed   map[string][]byte // the secret, by the public key of each daemon that reads this
	Launcher string            // the path of mpirun-go on the launcher's host
	Files    []fileHeader
}

// A contact leads to one daemon.
type contact struct {
	ID        string // tells it from another of the job that has the same address
	Addresses []netip.AddrPort
}

type adoption struct {
	Member   int
	Contacts map[int]contact // of the member's descendants, if they run already
}
