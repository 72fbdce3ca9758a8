package codec

import (
	"maps"
	"math"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func load(t require.TestingT, name string) *time.Location {
	l, err := time.LoadLocation(name)
	require.NoError(t, err)
	return l
}

func locations(t require.TestingT) []*time.Location {
	return []*time.Location{
		time.UTC, time.Local, time.FixedZone("", 3600), time.FixedZone("odd", -3723), new(time.Location), load(t, "America/New_York"),
	}
}

// replace sets a variable for the rest of a test.
func replace[T any](t *testing.T, variable *T, value T) {
	old := *variable
	t.Cleanup(func() { *variable = old })
	*variable = value
}

func TestTimesAreDeepEqual(t *testing.T) {
	require.NoError(t, errTimeLayout)
	exact(t, time.Time{})
	exact(t, (*time.Location)(nil))
	for _, l := range locations(t) {
		exact(t, l)
		for _, when := range []time.Time{time.Now(), {}, time.Date(-5, 1, 2, 3, 4, 5, 6, l), time.Date(12345, 1, 2, 3, 4, 5, 6, l), time.Unix(math.MaxInt64, 0)} {
			exact(t, []any{when, when.In(l)})
		}
	}
}

func TestArithmeticFollowsTheZonesRules(t *testing.T) {
	got := received[[]time.Time](t, []time.Time{
		time.Date(2020, 3, 7, 12, 0, 0, 0, load(t, "America/New_York")), time.Date(2100, 1, 1, 12, 0, 0, 0, load(t, "Europe/Berlin")),
	})
	require.Equal(t, "2020-03-08 12:00:00 -0400 EDT", got[0].AddDate(0, 0, 1).String())
	require.Equal(t, "2100-07-01 12:00:00 +0200 CEST", got[1].AddDate(0, 6, 0).String())
}

func TestAMonotonicReadingStaysInItsProcess(t *testing.T) {
	now := time.Now()
	message := encoded(t, now)
	require.Equal(t, now, received[time.Time](t, now))
	replace(t, &processID, processID+2)
	got, err := decode[time.Time](message)
	require.NoError(t, err)
	require.Equal(t, now.Round(0), got)
}

func TestLocalIsLocalOnlyWhereItHasTheSameRules(t *testing.T) {
	for _, test := range []struct {
		local *time.Location
		same  bool
	}{{load(t, "Asia/Tokyo"), true}, {load(t, "Europe/Berlin"), false}, {time.UTC, false}} {
		replace(t, &time.Local, load(t, "Asia/Tokyo"))
		message := encoded(t, time.Unix(0, 0))
		replace(t, &time.Local, test.local)
		got, err := decode[time.Time](message)
		require.NoError(t, err)
		require.Equal(t, "1970-01-01 09:00:00 +0900 JST", got.String())
		require.Equal(t, test.same, got.Location() == time.Local)
	}
}

func TestAHandleDoesNotKeepItsLocation(t *testing.T) {
	l := time.FixedZone("passing", 1)
	handle := handles.of(l)
	require.Equal(t, handle, handles.of(l))
	require.Same(t, l, handles.location(handle))
	runtime.GC()
	require.Nil(t, handles.location(handle))
}

func TestTimesWorkAsKeys(t *testing.T) {
	type calendar struct {
		Days  []time.Time
		Notes map[time.Time]int
	}
	sent := calendar{Notes: make(map[time.Time]int)}
	for i, l := range locations(t) {
		sent.Days = append(sent.Days, time.Unix(0, 0).In(l))
		sent.Notes[sent.Days[i]] = i + 1
	}
	exact(t, sent)

	message := encoded(t, sent)
	replace(t, &processID, processID+2)
	got, err := decode[calendar](message)
	require.NoError(t, err)
	for i, day := range got.Days {
		require.Equal(t, i+1, got.Notes[day])
	}
}

func TestKeysInZonesOfWholeHoursAreFoundInAnotherProcess(t *testing.T) {
	sent := make(map[time.Time]int)
	for hours := -12; hours <= 14; hours++ {
		sent[time.Unix(0, 0).In(time.FixedZone("", hours*3600))] = hours
	}
	message := encoded(t, sent)
	replace(t, &processID, processID+2)
	got, err := decode[map[time.Time]int](message)
	require.NoError(t, err)
	require.True(t, maps.Equal(sent, got))
}
