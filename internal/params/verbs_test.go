package params

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestVerbsParameters(t *testing.T) {
	defaults, err := Resolve(nil)
	require.NoError(t, err)
	require.Equal(t, Verbs{VerbsDevices: []string{}, VerbsPaging: true}, defaults.Verbs)

	v, err := resolve("MPIGO_VERBS_DEVICES=mlx5_0, mlx5_1:2", "MPIGO_VERBS_GID_INDEX=0", "MPIGO_VERBS_PKEY=0x8001", "MPIGO_VERBS_SERVICE_LEVEL=3",
		"MPIGO_VERBS_TRAFFIC_CLASS=0", "MPIGO_VERBS_RETRANSMIT_TIMEOUT=4s", "MPIGO_VERBS_ON_DEMAND_PAGING=off", "MPIGO_VERBS_RELAXED_ORDERING=off",
		"MPIGO_OFI_PROVIDER=tcp;ofi_rxm", "MPIGO_OFI_DOMAINS=eth0,eth1", "MPIGO_UDAPL_INCLUDE=ofa-v2-ib0,10.0.0.0/8")
	require.NoError(t, err)
	require.Equal(t, Verbs{[]string{"mlx5_0", "mlx5_1:2"}, new(uint8(0)), new(uint8(0)), 1, 3, 4 * time.Second, false, true}, v.Verbs)
	require.Equal(t, OFI{"tcp;ofi_rxm", []string{"eth0", "eth1"}}, v.OFI)
	require.Equal(t, UDAPL{[]string{"ofa-v2-ib0", "10.0.0.0/8"}}, v.UDAPL)
	require.Equal(t, defaults.Hash(), v.Hash(), "processes may differ in them")

	for _, value := range []string{":1", "mlx5_0:", "mlx5_0:0", "mlx5_0:01", "mlx5_0:256", "mlx5_0:1:1"} {
		_, err := Resolve([]Setting{{Name: "verbs_devices", Value: value}})
		require.ErrorContains(t, err, "is not a device or a device and a port", value)
	}
	for name, values := range map[string][]string{
		"verbs_gid_index": {"-1", "256", "first"}, "verbs_traffic_class": {"256"}, "verbs_service_level": {"16", "auto"},
		"verbs_pkey": {"0", "0x8000", "0x10000", "ffff"}, "verbs_retransmit_timeout": {"0", "1us", "3h", "soon"}, "btl_openib_ib_timeout": {"32"},
	} {
		for _, value := range values {
			_, err := Resolve([]Setting{{Name: name, Value: value}})
			require.ErrorContains(t, err, "not a", name, value)
		}
	}
}

func TestOpenMPIsVerbsParameters(t *testing.T) {
	v, err := resolve("OMPI_MCA_btl_openib_pkey=0x8002", "OMPI_MCA_btl_openib_ib_service_level=1", "OMPI_MCA_btl_openib_ib_timeout=20")
	require.NoError(t, err)
	require.Equal(t, Verbs{VerbsDevices: []string{}, VerbsPartition: 2, VerbsServiceLevel: 1, VerbsRetransmitTimeout: 4096 << 20, VerbsPaging: true}, v.Verbs)
	v, err = resolve("OMPI_MCA_btl_openib_pkey=0", "OMPI_MCA_btl_openib_ib_timeout=0")
	require.NoError(t, err)
	require.Equal(t, Verbs{VerbsDevices: []string{}, VerbsPaging: true}, v.Verbs)
}
