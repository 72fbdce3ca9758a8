package pml

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/transports"
)

// A Module is a transport's module as add_procs sees it.
type Module struct {
	transports.Module
	Transport string
	kept      []transports.Endpoint // those that some route takes
}

// Procs returns all the job's processes as the module is offered them.
func (m *Module) Procs(peers []Peer) []transports.Proc {
	procs := make([]transports.Proc, len(peers))
	for i, peer := range peers {
		procs[i] = transports.Proc{Index: i, Host: peer.Host, Cards: peer.cardsOf(m.Transport)}
	}
	return procs
}

// A Peer is a process of the job.
type Peer struct {
	Rank  int // its lowest, which names it in errors
	Host  string
	Cards []Cards
	Lacks map[string]string // why it has no module of a transport
}

// Cards are those of a process's modules of one transport.
type Cards struct {
	Transport string
	Modules   [][]byte
}

func (p *Peer) cardsOf(transport string) [][]byte {
	for _, c := range p.Cards {
		if c.Transport == transport {
			return c.Modules
		}
	}
	return nil
}

// A Rail is one module's way to one peer.
type Rail struct {
	transports.Info
	Endpoint transports.Endpoint
	Module   *Module
	Weight   int // its share of a large message, in percent
}

// A Route is what add_procs chose for one peer.
type Route struct {
	First      []Rail // of the lowest latency: envelopes and small messages
	All        []Rail // all of them: the rest of a large message
	EagerLimit int    // the largest payload that every first rail takes
}

// Endpoint returns the first rail for frames to a rank. It is always the same
// one, so that they arrive in order.
func (r *Route) Endpoint(dest int) transports.Endpoint {
	if len(r.First) == 1 {
		return r.First[0].Endpoint
	}
	return r.First[dest%len(r.First)].Endpoint
}

// minStriped is the smallest message that is spread over all rails.
const minStriped = 64 << 10

// rails returns those that carry a streamed message of size bytes.
func (r *Route) rails(size int) []Rail {
	if size < minStriped {
		return r.First[:1]
	}
	return r.All
}

// A Stripe is the bytes of a message that go in one stream.
type Stripe struct {
	Endpoint transports.Endpoint
	From, To int
}

// Stripes cuts a message of size bytes up by the weights of the rails.
func (r *Route) Stripes(size int) iter.Seq[Stripe] {
	return func(yield func(Stripe) bool) {
		rails, from := r.rails(size), 0
		for i := range rails {
			end := size
			if i < len(rails)-1 {
				end = from + size/100*rails[i].Weight
			}
			for from < end {
				to := min(from+transports.MaxStream, end)
				if !yield(Stripe{rails[i].Endpoint, from, to}) {
					return
				}
				from = to
			}
		}
	}
}

// Routes holds a process's route to each process of the job.
type Routes struct {
	Modules []*Module
	Missing []error // why the other transports have none
	routes  []Route
}

// To returns the route to a process.
func (t *Routes) To(process int) *Route { return &t.routes[process] }

// InUse returns the modules that some route takes.
func (t *Routes) InUse() []*Module {
	return slices.DeleteFunc(slices.Clone(t.Modules), func(m *Module) bool { return m.kept == nil })
}

// AddProcs chooses the routes to peers, which are all processes in order, from the one whose
// lowest rank is self. It fails if no module reaches one of them. Adding them again changes nothing.
func (t *Routes) AddProcs(ctx context.Context, self int, peers []Peer) error {
	if t.routes != nil {
		return nil
	}
	t.routes = make([]Route, len(peers))
	slices.SortStableFunc(t.Modules, func(a, b *Module) int { return cmp.Compare(b.Info().Exclusivity, a.Info().Exclusivity) })
	declined := make([][]error, len(peers))
	for _, module := range t.Modules {
		t.offer(ctx, module, peers, declined)
	}
	for i, peer := range peers {
		if t.routes[i].All == nil {
			reasons := errors.Join(append(declined[i], t.Missing...)...)
			return fmt.Errorf("rank %d cannot reach rank %d on %s: %s",
				self, peer.Rank, peer.Host, strings.ReplaceAll(fmt.Sprint(reasons), "\n", "; "))
		}
		t.routes[i].settle()
	}
	return nil
}

// offer adds module's rails to the peers that no more exclusive module has
// reached, and its reasons to declined.
func (t *Routes) offer(ctx context.Context, module *Module, peers []Peer, declined [][]error) {
	info := module.Info()
	name := strings.TrimSpace(module.Transport + " " + info.Device)
	reach, err := module.AddProcs(ctx, module.Procs(peers))
	var unused []transports.Endpoint
	for i, peer := range peers {
		switch route := &t.routes[i]; {
		case err != nil:
			declined[i] = append(declined[i], fmt.Errorf("%s: %w", name, err))
		case peer.Lacks[module.Transport] != "" && !reach.Reached.Test(uint(i)):
			declined[i] = append(declined[i], fmt.Errorf("%s is unavailable there: %s", module.Transport, peer.Lacks[module.Transport]))
		case !reach.Reached.Test(uint(i)):
			declined[i] = append(declined[i], fmt.Errorf("%s: %w", name, cmp.Or(reach.Declined[i], errNoReason)))
		case route.All != nil && route.All[0].Exclusivity > info.Exclusivity:
			unused = append(unused, reach.Endpoints[i])
		default:
			route.All = append(route.All, Rail{Info: info, Endpoint: reach.Endpoints[i], Module: module})
			module.kept = append(module.kept, reach.Endpoints[i])
		}
	}
	if unused != nil {
		module.DelProcs(unused)
	}
}

var errNoReason = errors.New("declined")

// settle weights the rails in All and derives the rest from them.
func (r *Route) settle() {
	var total int64
	stated, lowest := true, r.All[0].Latency
	for _, rail := range r.All {
		total += int64(rail.Bandwidth)
		stated = stated && rail.Bandwidth > 0
		lowest = min(lowest, rail.Latency)
	}
	remainder := 100
	for i := range r.All {
		rail := &r.All[i]
		rail.Weight = 100 / len(r.All)
		if stated {
			rail.Weight = int(100 * int64(rail.Bandwidth) / total)
		}
		remainder -= rail.Weight
	}
	r.All[0].Weight += remainder
	r.EagerLimit = MaxEager
	for _, rail := range r.All {
		if rail.Latency == lowest {
			r.First = append(r.First, rail)
			r.EagerLimit = min(r.EagerLimit, rail.EagerLimit)
		}
	}
}

// DelProcs releases the endpoints of all routes, each once.
func (t *Routes) DelProcs() {
	for _, module := range t.InUse() {
		module.DelProcs(module.kept)
		module.kept = nil
	}
}
