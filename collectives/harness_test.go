package collectives

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// A layout is a way for ranks to lie on a machine.
type layout struct {
	name           string
	local          bool
	oversubscribed bool
	levels         int // of subgroups, below the top
	bin            func(level, position int) int
}

var (
	flat       = layout{name: "flat"}
	oneProcess = layout{name: "local and oversubscribed", local: true, oversubscribed: true}
	paired     = layout{name: "pairs of pairs", levels: 2, bin: func(_, position int) int { return position / 2 }}
	dealt      = layout{name: "dealt to 3", oversubscribed: true, levels: 1, bin: func(_, position int) int { return position % 3 }}
	byEights   = layout{name: "8 on each host", levels: 1, bin: func(_, position int) int { return position / 8 }}
	byTwelves  = layout{name: "12 on each host", levels: 1, bin: func(_, position int) int { return position / 12 }}
	bySevens   = layout{name: "7 on each host", levels: 1, bin: func(_, position int) int { return position / 7 }}
	dealtTo8   = layout{name: "dealt to 8", levels: 1, bin: func(_, position int) int { return position % 8 }}
	layouts    = []layout{flat, oneProcess, paired, dealt}
)

func (l layout) network(size int, settings Settings) *network {
	settings.Oversubscribed = l.oversubscribed
	return newNetwork(size, l.local, NewHierarchy(size, deal(size, l.levels, l.bin)), settings)
}

func force(t *testing.T, collective Name, algorithm string) (s Settings) {
	if int(collective) < len(Tunable) {
		require.NoError(t, s.Forced.Set(collective, algorithm))
	}
	return s
}

// forEachAlgorithm runs a subtest for each row of each table, and for each
// collective with nothing forced.
func forEachAlgorithm(t *testing.T, test func(t *testing.T, pattern Name, settings Settings)) {
	for pattern := Barrier; pattern <= ReduceScatterv; pattern++ {
		names := []string{"auto"}
		if int(pattern) < len(Tunable) {
			names = append(names, Algorithms(pattern)...)
		}
		for _, name := range names {
			t.Run(pattern.String()+"/"+name, func(t *testing.T) { test(t, pattern, force(t, pattern, name)) })
		}
	}
}

func operatorsFor(pattern Name) []Operator {
	switch {
	case pattern == Scan || pattern == Exscan:
		return []Operator{compose}
	case pattern.hasOperator():
		return []Operator{hash, sum}
	}
	return []Operator{{}}
}

// solve runs p on n and compares all buffers with the reference.
func solve(t *testing.T, n *network, d driver, p problem) {
	t.Helper()
	describe := func() string {
		c := n.ranks[0].comm
		return fmt.Sprintf("%s on %d ranks with traits %b, eager %v: %+v", d.name, c.size, c.traits, n.eager, p)
	}
	defer func() {
		violation := recover()
		if violation != nil {
			t.Fatalf("%v\n%s", violation, describe())
		}
	}()
	args, expected := p.pose(len(n.ranks), n.random)
	d.run(n, args)
	for _, e := range expected {
		if err := n.ranks[e.rank].Err(); err != nil || !bytes.Equal(e.got, e.want) {
			t.Fatalf("rank %d has a wrong buffer, and error %v\n%s", e.rank, err, describe())
		}
	}
	for _, e := range n.ranks {
		if holdsABuffer(&e.Call) {
			t.Fatalf("the call of rank %d keeps a buffer alive\n%s", e.self, describe())
		}
	}
}

// holdsABuffer reports whether c refers to any bytes but its scratch buffer.
func holdsABuffer(c *Call) bool {
	return c.own.in != nil || c.own.out != nil ||
		slices.ContainsFunc(c.payloads[:cap(c.payloads)], func(b []byte) bool { return b != nil }) ||
		slices.ContainsFunc(c.schedule.steps[:cap(c.schedule.steps)], func(s step) bool {
			return s.dst != nil || s.a != nil || s.b != nil
		})
}
