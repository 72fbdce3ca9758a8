package params

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/ports"
)

func TestAliasesNameParameters(t *testing.T) {
	for _, a := range Aliases {
		require.Contains(t, names(), a.Parameter)
	}
}

func TestOpenMPIsListsOfTransports(t *testing.T) {
	type use struct{ wanted, demanded string }
	for environ, want := range map[string]use{
		"OMPI_MCA_btl=^openib":                   {"shm tcp ofi", ""},
		"OMPI_MCA_btl=^openib,smcuda,uct":        {"shm tcp ofi", ""},
		"OMPI_MCA_btl=^tcp,unheard_of":           {"shm verbs ofi", ""},
		"MPIGO_BTL=^ucx,udapl":                   {"shm tcp verbs ofi", ""},
		"OMPI_MCA_btl=self,sm,mx":                {"shm tcp verbs ofi", ""},
		"OMPI_MCA_btl=self,sm,udapl":             {"shm tcp verbs ofi", ""},
		"MPIGO_BTL=self,sm,ofi":                  {"shm tcp verbs ofi", ""},
		"OMPI_MCA_btl=^ofi":                      {"shm tcp verbs", ""},
		"OMPI_MCA_btl=self,tcp":                  {"tcp", ""},
		"OMPI_MCA_btl=self,vader,tcp":            {"shm tcp", ""},
		"OMPI_MCA_btl=self,vader,openib":         {"shm tcp verbs ofi", ""},
		"OMPI_MCA_btl=self,usnic":                {"tcp verbs ofi", ""},
		"OMPI_MCA_btl=^vader,tcp,openib,uct":     {"shm tcp verbs ofi", ""},
		"OMPI_MCA_btl=^tcp OMPI_MCA_pml=ucx":     {"shm tcp verbs ofi", ""},
		"OMPI_MCA_btl=^tcp OMPI_MCA_pml=^ob1":    {"shm tcp verbs ofi", ""},
		"OMPI_MCA_btl=^tcp OMPI_MCA_pml=^ucx":    {"shm verbs ofi", ""},
		"MPIGO_TRANSPORTS=shm OMPI_MCA_btl=tcp":  {"shm", "shm"},
		"MPIGO_BTL=self,smcuda,openib":           {"shm verbs", "shm verbs"},
		"MPIGO_BTL=self,sm,udapl":                {"shm", "shm udapl"},
		"MPIGO_TRANSPORTS=^tcp OMPI_MCA_pml=ucx": {"shm verbs ofi", ""},
	} {
		v, err := resolve(strings.Fields(environ)...)
		require.NoError(t, err, environ)
		require.Subset(t, []string{"self", "shm", "tcp", "verbs", "ofi", "udapl"}, v.Transports.Names, "%s: a job refuses any other", environ)
		those := func(keep func(string) bool, more ...string) string {
			return strings.Join(slices.DeleteFunc(append([]string{"shm", "tcp", "verbs", "ofi"}, more...), func(name string) bool { return !keep(name) }), " ")
		}
		require.Equal(t, want, use{those(v.Transports.Wants), those(v.Transports.Demands, "udapl")}, environ)
	}
}

func TestOtherMPIsPorts(t *testing.T) {
	for environ, want := range map[string]ports.Range{
		"OMPI_MCA_btl_tcp_port_range_v4=100 OMPI_MCA_btl_tcp_port_min_v4=40000": {First: 40000, Last: 40099},
		"OMPI_MCA_btl_tcp_port_min_v4=40000":                                    {First: 40000, Last: 65535},
		"OMPI_MCA_btl_tcp_port_range_v4=2":                                      {First: 1024, Last: 1025},
		"MPIEXEC_PORT_RANGE=50000:50100":                                        {First: 50000, Last: 50100},
		"MPIR_CVAR_CH3_PORT_RANGE=0:0":                                          {},
		"MPIGO_PORT_RANGE=7000 MPICH_PORT_RANGE=50000:50100":                    {First: 7000, Last: 7000},
	} {
		v, err := resolve(strings.Fields(environ)...)
		require.NoError(t, err, environ)
		require.Equal(t, want, v.Ports, environ)
		require.Equal(t, want, v.OOB.Ports, environ)
	}
}

func TestDaemonsFollowTCPUnlessToldOtherwise(t *testing.T) {
	v, err := resolve("OMPI_MCA_btl_tcp_if_exclude=lo,docker0")
	require.NoError(t, err)
	require.Equal(t, []string{"lo", "docker0"}, v.OOB.Exclude)

	v, err = resolve("MPIGO_TCP_IF_EXCLUDE=eth0", "OMPI_MCA_oob_tcp_if_include=eth0", "OMPI_MCA_oob_tcp_dynamic_ipv4_ports=5000-5009,6000")
	require.NoError(t, err)
	require.Equal(t, []string{"eth0"}, v.OOB.Include)
	require.Empty(t, v.OOB.Exclude)
	require.Equal(t, ports.Range{First: 5000, Last: 5009}, v.OOB.Ports)
	require.Empty(t, v.TCPInclude)
	require.Zero(t, v.Ports)
}

func TestASitesInterfacesYield(t *testing.T) {
	v, err := resolve("MPIGO_TCP_IF_INCLUDE=lo", "OMPI_MCA_btl_tcp_if_exclude=lo")
	require.NoError(t, err)
	require.Empty(t, v.TCPExclude)
	v, err = resolve("MPIGO_TCP_IF_EXCLUDE=ib0", "OMPI_MCA_btl_tcp_if_include=ib0")
	require.NoError(t, err)
	require.Empty(t, v.TCPInclude)
}

func TestOpenMPIsOtherValues(t *testing.T) {
	v, err := resolve("OMPI_MCA_routed=direct", "OMPI_MCA_btl_vader_single_copy_mechanism=none")
	require.NoError(t, err)
	require.Equal(t, maxRadix, v.RoutedRadix)
	require.False(t, v.SingleCopy)
	v, err = resolve("OMPI_MCA_routed=debruijn", "OMPI_MCA_btl_vader_single_copy_mechanism=xpmem")
	require.NoError(t, err)
	require.True(t, v.SingleCopy)
	_, err = resolve("OMPI_MCA_routed=radix,direct")
	require.NoError(t, err)
}
