package params

import (
	"slices"
	"strings"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/sbgp"
)

// A Param is one row of the table.
type Param struct {
	Name    string
	Type    string // the values that it takes
	Default string
	Help    string
	set     func(v *Values, text string) error
}

// DefaultWith returns the default where the parameters before p in the table have the given values.
func (p Param) DefaultWith(v *Values) string {
	if p.Name == "deadlock" && v.Check {
		return string(DeadlockAbort)
	}
	return p.Default
}

// Table defines every parameter.
var Table = slices.Concat(messaging, verbs, ofi, udapl, cluster, oob, processes, algorithms(), []Param{
	{
		"sbgp", "list of process, basesmuma, ibnet, ibnet:node, p2p", sbgp.Default,
		"The components that select subgroups, lowest level first. p2p is always last.",
		func(v *Values, text string) (err error) {
			v.Sbgp, err = sbgp.Parse(list(text))
			return err
		},
	},
	{
		"check", "on, off", "off",
		"Compare the ranks' arguments before each collective, and fail for misused buffers and requests or an unreceived message.",
		func(v *Values, text string) (err error) {
			v.Check, err = parseSwitch(text, "on")
			return err
		},
	},
	{
		"deadlock", "report, abort, off", "report",
		"What a hang brings. report logs it, and ends the job only on proof. abort, the default under check, also ends a job whose goroutines all wait in the library.",
		func(v *Values, text string) (err error) {
			v.Deadlock, err = parseChoice(text, DeadlockReport, DeadlockAbort, DeadlockOff)
			return err
		},
	},
	{
		"trace", "a file's path", "",
		"Where the process of rank 0 writes every rank's calls and messages, for Perfetto.",
		func(v *Values, text string) error {
			v.Trace = text
			return nil
		},
	},
	{
		"stats", "on, off", "off",
		"Print the time in each call, its spread over the ranks, and the bytes of each transport.",
		func(v *Values, text string) (err error) {
			v.Stats, err = parseSwitch(text, "on")
			return err
		},
	},
})

var messaging = []Param{
	{
		"transports", "list, or ^list", "auto",
		"The transports to use, or after ^ those to leave out. self is always on.",
		func(v *Values, text string) (err error) {
			v.Transports, err = parseSelection(text)
			return err
		},
	},
	{
		"tcp_if_include", "list of interface names or CIDR blocks", "",
		"The only interfaces that TCP uses.",
		func(v *Values, text string) (err error) {
			v.TCPInclude, err = parseInterfaces(text)
			return err
		},
	},
	{
		"tcp_if_exclude", "list of interface names or CIDR blocks", "",
		"Interfaces that TCP does not use.",
		func(v *Values, text string) (err error) {
			v.TCPExclude, err = parseInterfaces(text)
			return err
		},
	},
	{
		"shm_single_copy", "auto, off", "auto",
		"Whether a large message may be copied straight from one process's memory to another's.",
		func(v *Values, text string) (err error) {
			v.SingleCopy, err = parseSwitch(text, "auto")
			return err
		},
	},
	{
		"peer_timeout", "duration, or seconds", "30s",
		"How long another process may be silent before it counts as lost. One that only computes is not silent.",
		func(v *Values, text string) (err error) {
			v.PeerTimeout, err = parseTimeout(text)
			return err
		},
	},
	{
		"eager_limit", "bytes, or auto", "auto",
		"The largest send that returns before its receive is posted. 0 makes every send wait. auto is 4 KiB within a process, and up to 128 KiB between two.",
		func(v *Values, text string) error {
			if text == "auto" {
				// Within a process a rendezvous is one copy and no round trip.
				v.EagerLimit, v.LinkEagerLimit = 4<<10, 128<<10
				return nil
			}
			n, err := parseBytes(text, pml.MaxEager)
			v.EagerLimit, v.LinkEagerLimit = int(n), int(n)
			return err
		},
	},
	{
		"unexpected_limit", "bytes", "64MiB",
		"Memory in each process for messages that await their receive. Past it, sends wait.",
		func(v *Values, text string) (err error) {
			v.UnexpectedLimit, err = parseBytes(text, 1<<50)
			return err
		},
	},
	{
		"bsend_limit", "bytes", "1GiB",
		"Memory in each process for the copies that Bsend keeps until they are received. Past it, Bsend gives ErrBuffer.",
		func(v *Values, text string) (err error) {
			v.BsendLimit, err = parseBytes(text, 1<<50)
			return err
		},
	},
}

func algorithms() []Param {
	var rows []Param
	for _, collective := range collectives.Tunable {
		rows = append(rows, Param{
			collectives.Parameter(collective),
			"auto, " + strings.Join(collectives.Algorithms(collective), ", "), "auto",
			"The algorithm for " + collective.String() + ".",
			func(v *Values, text string) error { return v.Forced.Set(collective, text) },
		})
	}
	return rows
}
