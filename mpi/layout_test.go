package mpi_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// placed is a job on exactly the given layout.
func placed(ranks, hosts, processes int, opts ...mpi.Option) job {
	return job{layout{shape: func(int) (int, int) { return hosts, processes }}, ranks, opts}
}

// routes returns the transport that leads to each rank of c.
func routes(t testing.TB, c *mpi.Comm) string {
	var names []string
	for peer := range c.Size() {
		rails, weight, first := c.Route(peer), 0, false
		require.NotEmpty(t, rails)
		for _, rail := range rails {
			require.Equal(t, rails[0].Transport, rail.Transport)
			weight, first = weight+rail.Weight, first || rail.First
		}
		require.Equal(t, 100, weight)
		require.True(t, first)
		names = append(names, rails[0].Transport)
	}
	return strings.Join(names, " ")
}

func TestRouteAndHostnameFollowTheLayout(t *testing.T) {
	// Each rank is written as its host's letter and its process's digit.
	for places, j := range map[string]job{
		"a0 a0 a0":                   alone(3),
		"a0 a0":                      placed(2, 1, 1),
		"a0 a1 a2":                   placed(3, 1, 3),
		"a0 b0 c0":                   placed(3, 3, 1),
		"a0 a0 a1 a1 b0 b0 b1 b1":    placed(8, 2, 2),
		"a0 a0 a1 b0 b1":             placed(5, 2, 2),
		"a0 a1 b0":                   placed(3, 4, 2),
		"a0 a1 a2 b0 b1 b2 c0 c1 c2": placed(9, 3, 3),
	} {
		t.Run(places, func(t *testing.T) {
			at := strings.Fields(places)
			j.pass(t, func(t testing.TB, world *mpi.Comm) {
				hosts, err := mpi.AllgatherValue(world, world.Hostname())
				require.NoError(t, err)
				require.NotEmpty(t, world.Hostname())
				var want []string
				for peer, place := range at {
					mine := at[world.Rank()]
					require.Equal(t, place[0] == mine[0], hosts[peer] == world.Hostname(), hosts)
					want = append(want, either(place == mine, either(place[0] == mine[0], "tcp", "shm"), "self"))
				}
				require.Equal(t, strings.Join(want, " "), routes(t, world))
				slices.Reverse(want)
				require.Equal(t, strings.Join(want, " "), routes(t, split(t, world, 0, -world.Rank())))
				for _, nobody := range []int{-1, world.Size(), mpi.ProcNull, mpi.AnySource} {
					require.Nil(t, world.Route(nobody))
				}
			})
		})
	}
}

func TestHostnameIsTheMachinesWithoutALayout(t *testing.T) {
	name, err := os.Hostname()
	require.NoError(t, err)
	alone(2).pass(t, func(t testing.TB, world *mpi.Comm) { require.Equal(t, name, world.Hostname()) })
}

func TestSubgroupsFollowTheLayout(t *testing.T) {
	for name, test := range map[string]struct {
		job    job
		derive func(t testing.TB, world *mpi.Comm) *mpi.Comm
		want   map[int]string
	}{
		"one process": {alone(3), dup, map[int]string{
			0: "process[0 1 2] basesmuma[0] p2p[0]",
			2: "process[0 1 2]",
		}},
		"mixed": {placed(8, 2, 2), dup, map[int]string{
			0: "process[0 1] basesmuma[0 2] p2p[0 4]",
			1: "process[0 1]",
			2: "process[2 3] basesmuma[0 2]",
			4: "process[4 5] basesmuma[4 6] p2p[0 4]",
			7: "process[6 7]",
		}},
		"reordered": {placed(8, 2, 2), func(t testing.TB, c *mpi.Comm) *mpi.Comm { return split(t, c, 0, c.Rank()%4) }, map[int]string{
			0: "process[0 2] basesmuma[0 4] p2p[0 1]",
			3: "process[1 3]",
			5: "process[5 7] basesmuma[1 5]",
		}},
		"hosts only": {placed(8, 2, 2, mpi.WithParam("sbgp", "basesmuma")), dup, map[int]string{
			4: "basesmuma[4 5 6 7] p2p[0 4]",
			6: "basesmuma[4 5 6 7]",
		}},
		"flat": {alone(3, mpi.WithParam("sbgp", "p2p")), dup, map[int]string{1: "p2p[0 1 2]"}},
	} {
		t.Run(name, func(t *testing.T) {
			test.job.pass(t, func(t testing.TB, world *mpi.Comm) {
				c := test.derive(t, world)
				clear(c.Subgroups()[0].Ranks)
				all, err := mpi.AllgatherValue(c, c.Subgroups())
				require.NoError(t, err)
				var text []string
				for level, group := range c.Subgroups() {
					text = append(text, fmt.Sprint(group.Name, group.Ranks))
					for _, member := range group.Ranks {
						require.Equal(t, group, all[member][level])
					}
				}
				if want, listed := test.want[c.Rank()]; listed {
					require.Equal(t, want, strings.Join(text, " "))
				}
			})
		})
	}
}

func TestTransportsSelectsTheRoute(t *testing.T) {
	for _, test := range []struct{ name, value, want string }{
		{"transports", "^shm", "tcp"},
		{"transports", "tcp", "tcp"},
		{"transports", "tcp,shm", "shm"},
		{"transports", "^tcp,self", "shm"},
		{"btl", "self,tcp", "tcp"},
		{"btl", "self,vader", "shm"},
		{"btl", "sm", "shm"},
		{"btl", "^vader,openib", "tcp"},
	} {
		t.Run(test.name+"="+test.value, func(t *testing.T) {
			placed(2, 1, 2, mpi.WithParam(test.name, test.value)).pass(t, func(t testing.TB, world *mpi.Comm) {
				require.Equal(t, either(world.Rank() == 1, "self "+test.want, test.want+" self"), routes(t, world))
				exercise(t, world)
			})
		})
	}
}

func TestTCPCanBeHeldToLoopback(t *testing.T) {
	for _, name := range []string{"tcp_if_include", "btl_tcp_if_include"} {
		placed(2, 2, 1, mpi.WithParam(name, "127.0.0.0/8")).pass(t, exercise)
	}
}

func TestUnreachableRanksAreNamedWithTheReasons(t *testing.T) {
	for name, test := range map[string]struct {
		job   job
		words []string
	}{
		"self alone":        {placed(2, 1, 2, mpi.WithParam("transports", "self")), []string{"shm:", "tcp:", `"transports"`}},
		"shm between hosts": {placed(2, 2, 1, mpi.WithParam("transports", "shm")), []string{"shm:", "host", "tcp:"}},
		"no interface":      {placed(2, 2, 1, mpi.WithParam("btl_tcp_if_include", "nosuch0")), []string{"tcp:", "nosuch0"}},
	} {
		t.Run(name, func(t *testing.T) {
			err := test.job.run(t.Context(), t, func(*mpi.Comm) error { return errBoom })
			for _, word := range append(test.words, "rank 0", "rank 1") {
				require.ErrorContains(t, err, word)
			}
		})
	}
}

func TestEveryRankInAProcessOfItsOwn(t *testing.T) {
	placed(16, 4, 4).pass(t, func(t testing.TB, world *mpi.Comm) {
		checkCollective(t, world, "Alltoall", []int{1, 2000})
	})
}
