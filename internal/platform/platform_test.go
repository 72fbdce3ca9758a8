package platform

import (
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/fault"
)

func TestValidateNamesTheField(t *testing.T) {
	require.NoError(t, new(Platform).Validate())
	require.NoError(t, cluster.Validate())
	bad := map[reflect.Type][]any{
		reflect.TypeFor[int]():           {-1},
		reflect.TypeFor[time.Duration](): {-time.Nanosecond, MaxDelay + 1, time.Duration(math.MaxInt64)},
		reflect.TypeFor[float64]():       {-1.0, 0.5, 2e15, math.NaN(), math.Inf(1)},
	}
	for f := range reflect.TypeFor[Platform]().Fields() {
		require.NotEmpty(t, bad[f.Type])
		for _, value := range bad[f.Type] {
			p := cluster
			reflect.ValueOf(&p).Elem().FieldByIndex(f.Index).Set(reflect.ValueOf(value))
			err := p.Validate()
			require.ErrorIs(t, err, fault.ErrArg, "%s = %v", f.Name, value)
			assert.ErrorContains(t, err, "Platform."+f.Name+" is ")
		}
	}
	assert.ErrorContains(t, (&Platform{UplinkLatency: 1}).Validate(), "UplinkLatency is set, but without HostsPerSwitch")
}

func TestTakesTime(t *testing.T) {
	assert.False(t, (&Platform{RanksPerHost: 4, HostsPerSwitch: 2}).TakesTime())
	assert.True(t, (&Platform{Jitter: 1}).TakesTime())
	assert.True(t, (&Platform{MemoryBandwidth: 1}).TakesTime())
}

func TestRanksAreDealtInBlocks(t *testing.T) {
	p := Platform{RanksPerHost: 2, HostsPerSwitch: 2, MemoryLatency: 1, Latency: 10, UplinkLatency: 100}
	for dest, want := range []time.Duration{0, 1, 10, 10, 110, 110} {
		assert.Equal(t, want, p.LatencyBetween(0, dest))
	}
	for ranks, want := range []int{0, 1, 1, 2, 2, 3} {
		assert.Equal(t, want, p.Hosts(ranks))
	}
	assert.Equal(t, 1, (&Platform{RanksPerHost: math.MaxInt}).Hosts(5))
}
