package trace

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The other host is an hour ahead and gains a microsecond each millisecond. Round
// trips are lopsided, and a few are quick.
func TestClocksAreAlignedInSpiteOfOffsetAndDrift(t *testing.T) {
	const hour, quick = Time(3600e9), 10_000
	random, now := rand.New(rand.NewPCG(1, 2)), Time(0)
	theirs := func(at Time) Time { return hour + at + at/1000 }
	take := func() reading {
		r, ok := read(func() Time { return now }, func() (Time, bool) {
			now += quick / 2
			if random.IntN(4) > 0 {
				now += Time(random.IntN(5e6))
			}
			answer := theirs(now)
			now += quick / 2
			return answer, true
		})
		require.True(t, ok)
		return r
	}
	c := clock{take()}
	require.InDelta(t, float64(now), float64(c.align(theirs(now))), 1e5)
	now += 100e9
	c = append(c, take())
	for _, at := range []Time{1e9, 50e9, 99e9} {
		require.InDelta(t, float64(at), float64(c.align(theirs(at))), quick)
	}

	_, ok := read(func() Time { return now }, func() (Time, bool) { return 0, false })
	require.False(t, ok)
	require.Equal(t, hour, clock(nil).align(hour))
}

type event struct {
	Name     string
	Category string `json:"cat"`
	ID       int
	Thread   int     `json:"tid"`
	Time     float64 `json:"ts"`
}

func events(t *testing.T, parts ...Part) (all []event) {
	var file bytes.Buffer
	require.NoError(t, WriteChrome(&file, parts))
	var parsed struct{ TraceEvents []event }
	require.NoError(t, json.Unmarshal(file.Bytes(), &parsed))
	return parsed.TraceEvents
}

func TestARecorderKeepsItsShareAndAllTotals(t *testing.T) {
	r := NewRecorder(5, time.Now)
	for rank := range 2 {
		l := r.Begin(rank)
		for range 4 {
			l.Call("Send", l.Moment())
		}
	}
	logs := r.logs()
	require.Equal(t, []int{4, 1, 3, 4}, []int{len(logs[0].Calls), len(logs[1].Calls), logs[1].Dropped, logs[1].Totals["Send"].Count})
	all := events(t, Part{Logs: logs})
	require.Equal(t, "3 later events were dropped", all[len(all)-1].Name)
}

// The second receive is waited for first, from a goroutine whose call overlaps.
func TestArrowsFollowTheOrderOfMatchingAndRowsDoNotOverlap(t *testing.T) {
	at := func(t Time) Moment { return Moment{t, int(t)} }
	sender := Log{Rank: 0, Calls: []Call{{"Send", at(900), at(2000)}, {"Send", at(2900), at(4000)}}, Messages: []Message{
		{Dest: 1, Sent: true, Started: 1000, At: at(1000)}, {Dest: 1, Sent: true, Started: 3000, At: at(3000)},
	}}
	receiver := Log{Rank: 1, Calls: []Call{{"Wait", at(5000), at(7000)}, {"Wait", at(6000), at(9000)}}, Messages: []Message{
		{Dest: 1, Started: 200, At: at(6500)}, {Dest: 1, Started: 100, At: at(8000)},
	}}
	arrows := make(map[int][][2]float64)
	for _, e := range events(t, Part{Name: `"quoted"`, Logs: []Log{sender, receiver}}) {
		if e.Category == "message" {
			arrows[e.ID] = append(arrows[e.ID], [2]float64{e.Time, float64(e.Thread)})
		}
	}
	require.ElementsMatch(t, [][][2]float64{{{1, 1}, {8, 3}}, {{3, 1}, {6.5, 2}}}, slices.Collect(maps.Values(arrows)))
}

// One goroutine sends to another that is in Recv, and the clock stands still.
func TestAMessageFindsItsCallWithoutTime(t *testing.T) {
	r := NewRecorder(MaxEvents, func() time.Time { return time.Unix(1, 0) })
	l := r.Begin(0)
	l.Call("Barrier", l.Moment())
	recv, send := l.Moment(), l.Moment()
	l.Message(Message{Sent: true, At: l.Moment()})
	l.Call("Send", send)
	sleep := l.Moment()
	l.Message(Message{At: l.Moment()})
	l.Call("Recv", recv)
	l.Call("Sleep", sleep)
	var names []string
	for _, e := range events(t, Part{Logs: r.logs()}) {
		if e.Category != "" {
			names = append(names, e.Name)
		}
	}
	require.Equal(t, []string{"Barrier", "Recv", "message", "Send", "message", "Sleep"}, names)
}

func TestStats(t *testing.T) {
	var out strings.Builder
	require.NoError(t, WriteStats(&out, []Part{
		{Logs: []Log{{Rank: 0, End: 4e9, Totals: map[string]Total{"Recv": {2, 3e9}}}}, Bytes: map[string]int64{"tcp": 5}},
		{Logs: []Log{{Rank: 1, End: 4e9, Totals: map[string]Total{"Send": {2, 1e9}}}}, Bytes: map[string]int64{"tcp": 2, "self": 1}},
	}))
	require.Equal(t, `seconds a rank in  calls  mean      least     most      on rank  most/mean
Recv               2      1.500000  0.000000  3.000000  0        2.00
Send               2      0.500000  0.000000  1.000000  1        2.00
no call            -      2.000000  1.000000  3.000000  1        1.50

transport  bytes sent
self       1
tcp        7
`, out.String())
}

func BenchmarkWriteChrome(b *testing.B) {
	r := NewRecorder(MaxEvents, time.Now)
	l := r.Begin(0)
	for i := range MaxEvents / 2 {
		start := l.Moment()
		l.Message(Message{Sent: i%2 == 0, Started: start.Order, At: start})
		l.Call("Send", start)
	}
	for b.Loop() {
		require.NoError(b, WriteChrome(io.Discard, []Part{{Logs: r.logs()}}))
	}
}
