package params

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// An Alias is how other MPIs spell a parameter.
type Alias struct {
	Parameter string
	MCA       []string // Open MPI's names; each is also a variable, after any of MCAPrefixes
	Variables []string // Hydra's and Intel MPI's
}

// MCAPrefixes make a variable of one of Open MPI's parameters.
var MCAPrefixes = []string{"OMPI_MCA_", "PRTE_MCA_"}

const (
	firstPort = "btl_tcp_port_min_v4"
	portCount = "btl_tcp_port_range_v4"
)

// Aliases lists the parameters that other MPIs have too.
var Aliases = []Alias{
	{"transports", []string{"btl"}, nil},
	{"tcp_if_include", []string{"btl_tcp_if_include"}, []string{"HYDRA_IFACE", "MPIR_CVAR_NEMESIS_TCP_NETWORK_IFACE"}},
	{"tcp_if_exclude", []string{"btl_tcp_if_exclude"}, nil},
	{"port_range", []string{firstPort, portCount}, []string{
		"MPIEXEC_PORT_RANGE", "MPIEXEC_PORTRANGE", "MPICH_PORT_RANGE", "MPICH_PORTRANGE", "MPICH_CH3_PORT_RANGE",
		"MPIR_CVAR_PORT_RANGE", "MPIR_CVAR_PORTRANGE", "MPIR_CVAR_CH3_PORT_RANGE",
		"MPIR_PARAM_PORT_RANGE", "MPIR_PARAM_PORTRANGE", "MPIR_PARAM_CH3_PORT_RANGE", "I_MPI_PORT_RANGE",
	}},
	{"oob_if_include", []string{"oob_tcp_if_include", "prte_if_include"}, []string{"I_MPI_HYDRA_IFACE"}},
	{"oob_if_exclude", []string{"oob_tcp_if_exclude", "prte_if_exclude"}, nil},
	{"oob_port_range", []string{"oob_tcp_dynamic_ipv4_ports", "oob_tcp_static_ipv4_ports"}, nil},
	{"verbs_devices", []string{"btl_openib_if_include"}, nil},
	{"verbs_gid_index", []string{"btl_openib_gid_index"}, nil},
	{"verbs_pkey", []string{"btl_openib_pkey"}, nil},
	{"verbs_service_level", []string{"btl_openib_ib_service_level"}, nil},
	{"verbs_retransmit_timeout", []string{"btl_openib_ib_timeout"}, nil},
	{"shm_single_copy", []string{"btl_vader_single_copy_mechanism", "btl_sm_single_copy_mechanism"}, nil},
	{"kill_grace", []string{"odls_base_sigkill_timeout"}, nil},
	{"routed", []string{"routed"}, nil},
	{"routed_radix", []string{"routed_radix"}, nil},
}

// Canonical returns the name that a parameter has in the table.
func Canonical(name string) string {
	for _, a := range Aliases {
		if slices.Contains(a.MCA, name) {
			return a.Parameter
		}
	}
	return name
}

// Translate returns the settings with the table's names and values in place of other MPIs'.
func Translate(settings []Setting) []Setting {
	translated := slices.Clone(settings)
	for i := range translated {
		s := &translated[i]
		value := strings.TrimSpace(s.Value)
		switch s.Name {
		case "btl":
			s.translateBTL(value)
		case firstPort, portCount:
			s.Value = portRange(settings[:i+1])
		case "oob_tcp_dynamic_ipv4_ports", "oob_tcp_static_ipv4_ports":
			s.Value, _, _ = strings.Cut(value, ",") // any part of the list will do
		case "btl_vader_single_copy_mechanism", "btl_sm_single_copy_mechanism":
			s.Value = "auto"
			if value == "none" || value == "emulated" {
				s.Value = "off"
			}
		case "btl_openib_pkey":
			if key, err := strconv.ParseUint(value, 0, 16); err == nil && key == 0 {
				s.Value = "auto"
			}
		case "btl_openib_ib_timeout":
			s.Value = "auto"
			if code, err := strconv.ParseUint(value, 10, 5); err != nil {
				s.Value = "4.096us times 2 to the power of " + value // for the table to refuse
			} else if code > 0 {
				s.Value = min(4096*time.Nanosecond<<code, 2*time.Hour).String()
			}
		case "routed":
			if value == "direct" {
				s.Name, s.Value = "routed_radix", strconv.Itoa(maxRadix)
			} else if value == "debruijn" || value == "cm" || strings.ContainsAny(value, "^,") {
				s.Ignored = "the tree of daemons is radix, binomial, linear or direct"
			}
		}
		s.Name = Canonical(s.Name)
	}
	return translated
}

// portRange joins the latest settings of Open MPI's first port and number of ports. It leaves a
// value that is no number for the table to refuse.
func portRange(settings []Setting) string {
	const lastPort = 65535
	texts := map[string]string{firstPort: "1024", portCount: strconv.Itoa(lastPort)}
	for _, s := range settings {
		texts[s.Name] = strings.TrimSpace(s.Value)
	}
	first, badFirst := strconv.ParseUint(texts[firstPort], 10, 16)
	count, badCount := strconv.ParseUint(texts[portCount], 10, 32)
	switch {
	case badFirst != nil || badCount != nil || count == 0:
		return texts[portCount] + " ports from " + texts[firstPort]
	case first == 0:
		return "any"
	}
	return strconv.FormatUint(first, 10) + "-" + strconv.FormatUint(min(first+count-1, lastPort), 10)
}

// hydraPorts turns Hydra's LOW:HIGH, in which 0:0 is no limit, into a port_range.
func hydraPorts(text string) string {
	text = strings.NewReplacer(":", "-", ",", "-").Replace(strings.TrimSpace(text))
	if text == "0-0" {
		return "any"
	}
	return text
}

// foreignSetting returns the setting, if any, that another MPI's variable makes.
func foreignSetting(variable, value string) (Setting, bool) {
	s := Setting{Value: value, Origin: "environment variable " + variable, Foreign: true}
	for _, a := range Aliases {
		if slices.Contains(a.Variables, variable) {
			if s.Name = a.Parameter; s.Name == "port_range" {
				s.Value = hydraPorts(value)
			}
			return s, true
		}
	}
	for _, prefix := range MCAPrefixes {
		if name, ok := strings.CutPrefix(variable, prefix); ok && isParameter(Canonical(name)) {
			s.Name = name
			return s, true
		}
	}
	return s, false
}
