package params

import (
	"cmp"
	"slices"
	"strings"
)

// openMPITransports maps Open MPI's names of transports to ours.
var openMPITransports = map[string]string{"sm": "shm", "vader": "shm", "openib": "verbs"}

// fabrics are the names that scripts for Open MPI give to networks that mpigo reaches by verbs, ofi or tcp.
var fabrics = []string{"ofi", "uct", "usnic", "ugni", "portals4", "scif", "ucx", "mxm", "psm", "psm2", "udapl", "mx", "gm", "elan"}

// translateBTL makes a value of transports from one of btl.
//
// To Open MPI a list says what may be used, whereas ours says what must be. So a list that was
// not written for mpigo becomes one of the transports that it leaves out.
func (s *Setting) translateBTL(value string) {
	value, exclude := strings.CutPrefix(value, "^")
	var names []string
	fabric := false
	for _, name := range list(value) {
		switch {
		case name == "udapl" && !exclude && !s.Foreign:
			names = append(names, name)
		case slices.Contains(fabrics, name):
			fabric = true
		case name == "smcuda" && exclude:
		case name == "smcuda":
			names = append(names, "shm")
		default:
			names = append(names, cmp.Or(openMPITransports[name], name))
		}
	}
	links := []string{"shm", "tcp", "verbs"}
	if exclude && s.Foreign { // Open MPI lets a site leave out transports that it does not have
		names = slices.DeleteFunc(names, func(name string) bool { return name != "sctp" && !slices.Contains(links, name) })
	}
	unnamed := slices.DeleteFunc(slices.Clone(links), func(name string) bool { return slices.Contains(names, name) })
	others := slices.ContainsFunc(names, func(name string) bool { return name != "self" && !slices.Contains(links, name) })
	switch {
	case len(list(value)) == 0:
	case exclude && len(unnamed) == 0 && !others:
		s.Ignored = "it leaves out every transport, as scripts do to make Open MPI use UCX"
	case exclude && slices.Contains(list(value), "ofi"):
		s.Value = excluding(append(names, "ofi"))
	case exclude:
		s.Value = excluding(names)
	case others:
		s.Value = strings.Join(names, ",")
	case fabric || s.Foreign && slices.Contains(names, "verbs"):
		s.Value = excluding(slices.DeleteFunc(unnamed, func(name string) bool { return name != "shm" }))
		s.Substitute = "hosts are joined by verbs or ofi where one is available, or else by tcp"
	case s.Foreign:
		s.Value = excluding(append(unnamed, "ofi"))
	case slices.Contains(list(value), "smcuda"):
		s.Value = strings.Join(names, ",")
	}
}

func excluding(names []string) string {
	if len(names) == 0 {
		return "auto"
	}
	return "^" + strings.Join(names, ",")
}

// PMLVariable holds Open MPI's choice of a messaging layer.
const PMLVariable = "OMPI_MCA_pml"

// UnusedBTL returns why btl has no effect under a value of pml, or nothing if it has. Only the
// layer ob1 sends through those transports, so scripts for another leave out even shm and tcp.
func UnusedBTL(pml string) string {
	names, exclude := strings.CutPrefix(strings.TrimSpace(pml), "^")
	if names == "" || slices.Contains(list(names), "ob1") != exclude {
		return ""
	}
	return "Open MPI does not send through it with pml " + pml + "; the parameter transports holds whatever pml says"
}
