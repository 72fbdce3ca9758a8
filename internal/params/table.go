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
		"The levels at which collectives group the ranks, smallest first: a process, a host (basesmuma), a subnet (ibnet), and the whole job (p2p), which is always last.",
		func(v *Values, text string) (err error) {
			v.Sbgp, err = sbgp.Parse(list(text))
			return err
		},
	},
	{
		"check", "on, off", "off",
		"Fail if the ranks' arguments to a collective do not match, a buffer or request is misused, or a message is never received.",
		func(v *Values, text string) (err error) {
			v.Check, err = parseSwitch(text, "on")
			return err
		},
	},
	{
		"deadlock", "report, abort, off", "report",
		"What to do when a job hangs. report logs the hang, and ends the job only if it is certainly deadlocked. abort also ends a job whose goroutines all wait in mpigo's calls, and is the default when check is on.",
		func(v *Values, text string) (err error) {
			v.Deadlock, err = parseChoice(text, DeadlockReport, DeadlockAbort, DeadlockOff)
			return err
		},
	},
	{
		"trace", "a file's path", "",
		"The file to which rank 0's process writes every rank's calls and messages, for the trace viewer Perfetto.",
		func(v *Values, text string) error {
			v.Trace = text
			return nil
		},
	},
	{
		"stats", "on, off", "off",
		"At the end, print the time spent in each call, how it varies among the ranks, and the bytes sent by each transport.",
		func(v *Values, text string) (err error) {
			v.Stats, err = parseSwitch(text, "on")
			return err
		},
	},
})

var messaging = []Param{
	{
		"transports", "list, or ^list", "auto",
		"The transports to use, such as shm,tcp. A list that starts with ^ names those to leave out. The transport self is always used.",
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
		"How long a process or host may give no sign of life before it counts as lost. A process that is computing still gives signs of life.",
		func(v *Values, text string) (err error) {
			v.PeerTimeout, err = parseTimeout(text)
			return err
		},
	},
	{
		"eager_limit", "bytes, or auto", "auto",
		"The size of the largest send that can return before its receive is posted, at most 1 GiB. 0 makes every send wait. auto is 4 KiB within a process and 128 KiB between two, but a transport may allow less.",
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
		"The memory in each process for messages that arrive before their receive is posted. Each sending process has an equal share, and its sends wait when that is full.",
		func(v *Values, text string) (err error) {
			v.UnexpectedLimit, err = parseBytes(text, 1<<50)
			return err
		},
	},
	{
		"bsend_limit", "bytes", "1GiB",
		"The memory in each process for the copies that Bsend keeps until they are received. When it is full, Bsend returns ErrBuffer.",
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
