package params

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestVerbsParameters(t *testing.T) {
	defaults, err := Resolve(nil)
	require.NoError(t, err)
	require.Empty(t, defaults.VerbsDevices)
	require.Nil(t, defaults.VerbsGIDIndex)

	v, err := Resolve([]Setting{{Name: "verbs_devices", Value: "mlx5_0, mlx5_1:2"}, {Name: "verbs_gid_index", Value: "0"}})
	require.NoError(t, err)
	require.Equal(t, Verbs{[]string{"mlx5_0", "mlx5_1:2"}, new(uint8(0))}, v.Verbs)
	require.Equal(t, defaults.Hash(), v.Hash(), "processes may differ in them")

	for _, value := range []string{":1", "mlx5_0:", "mlx5_0:0", "mlx5_0:01", "mlx5_0:256", "mlx5_0:1:1"} {
		_, err := Resolve([]Setting{{Name: "verbs_devices", Value: value}})
		require.ErrorContains(t, err, "is not a device or a device and a port", value)
	}
	for _, value := range []string{"-1", "256", "first"} {
		_, err := Resolve([]Setting{{Name: "verbs_gid_index", Value: value}})
		require.ErrorContains(t, err, "not auto or a number from 0 to 255", value)
	}
}
