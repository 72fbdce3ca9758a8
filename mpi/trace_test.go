package mpi_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

type traceEvent struct {
	Ph, Cat, Name string
	Pid, Tid      int
	Ts, Dur       float64
	ID            int
	Args          struct {
		Name                 string
		From, To, Tag, Bytes int
	}
}

// A timeline is a trace by the names of its rows.
type timeline struct {
	slices map[string][]traceEvent
	wireUp map[int][]string // the steps of each process
	arrows []string         // as "rank 0 Send -> rank 1 Recv"
}

// readTrace checks what Perfetto needs: slices of a row that do not overlap, and
// arrows that run forward from one slice to another. Each end of an arrow follows its slice.
func readTrace(t *testing.T, path string) timeline {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	var file struct{ TraceEvents []traceEvent }
	require.NoError(t, json.Unmarshal(data, &file))
	l, rows := timeline{slices: make(map[string][]traceEvent), wireUp: make(map[int][]string)}, make(map[[2]int]string)
	starts, finishes := make(map[int]traceEvent), make(map[int]traceEvent) // named after their rows and slices
	for _, e := range file.TraceEvents {
		switch row := rows[[2]int{e.Pid, e.Tid}]; {
		case e.Cat == "wire-up":
			l.wireUp[e.Pid] = append(l.wireUp[e.Pid], e.Name)
		case e.Name == "thread_name" && e.Args.Name != "wire-up":
			rows[[2]int{e.Pid, e.Tid}], l.slices[e.Args.Name] = e.Args.Name, nil
		case e.Ph == "X":
			for _, earlier := range l.slices[row] {
				require.LessOrEqual(t, earlier.Ts+earlier.Dur, e.Ts+1e-6)
			}
			l.slices[row] = append(l.slices[row], e)
		case e.Cat == "message":
			s := l.slices[row][len(l.slices[row])-1]
			require.True(t, s.Ts <= e.Ts && e.Ts <= s.Ts+s.Dur+1e-6, "%+v is not in %+v", e, s)
			e.Name = row + " " + s.Name
			either(e.Ph == "s", finishes, starts)[e.ID] = e
		}
	}
	require.Len(t, starts, len(finishes))
	for id, to := range finishes {
		require.LessOrEqual(t, starts[id].Ts, to.Ts)
		l.arrows = append(l.arrows, starts[id].Name+" -> "+to.Name)
	}
	return l
}

func (l timeline) calls(row string) (names []string) {
	for _, e := range l.slices[row] {
		names = append(names, e.Name)
	}
	return names
}

func traced(t *testing.T, j job) (job, string) {
	path := filepath.Join(t.TempDir(), "trace.json")
	j.opts = append(slices.Clip(j.opts), mpi.WithParam("trace", path))
	return j.sharingMemory(), path
}

func TestATraceHasARowForEachRankASliceForEachCallAndAnArrowForEachMessage(t *testing.T) {
	eachJob(t, []int{4}, func(t *testing.T, j job) {
		j, path := traced(t, j)
		j.pass(t, func(t testing.TB, world *mpi.Comm) {
			c := split(t, world, 0, -world.Rank())
			left, right := neighbours(c)
			buf := make([]int32, long)
			require.NoError(t, mpi.WaitAll(mpi.Irecv(c, buf, mpi.AnySource, mpi.AnyTag), mpi.Isend(c, pattern(0, long), right, 5)))
			require.NoError(t, c.Barrier())
			if world.Rank() != 0 {
				send(t, c, 0, short, left, 6)
			}
			require.NoError(t, errorOfBoth(mpi.RecvValue[[]int32](c, right, 6)))
			if world.Rank() == 0 { // a search need not buffer a send
				send(t, c, 0, short, left, 6)
			}
			require.NoError(t, errorOf(mpi.Sendrecv(c, buf, mpi.ProcNull, 0, buf, mpi.ProcNull, 0)))
			wait(t, mpi.Iallreduce(c, buf, buf, mpi.Sum))
			require.NoError(t, errorOf(mpi.AllgatherValue(c, "text")))
		})
		l := readTrace(t, path)
		require.NotEmpty(t, l.wireUp)
		for _, steps := range l.wireUp {
			require.Equal(t, []string{"open transports", "cards", "modex", "add_procs", "routes", "sbgp", "start"}, steps)
		}
		require.Len(t, l.slices, 4)
		var arrows []string
		for rank := range 4 {
			row, ring := fmt.Sprint("rank ", rank), either(rank == 0, "Send RecvValue", "RecvValue Send")
			require.Equal(t, strings.Fields("Split Irecv Isend WaitAll Barrier "+ring+" Sendrecv Iallreduce Wait AllgatherValue"), l.calls(row))
			sent := l.slices[row][either(rank == 0, 5, 6)].Args
			require.Equal(t, []int{rank, (rank + 1) % 4, 6, 4 * short}, []int{sent.From, sent.To, sent.Tag, sent.Bytes})
			arrows = append(arrows, fmt.Sprintf("%s Isend -> rank %d WaitAll", row, (rank+3)%4), fmt.Sprintf("%s Send -> rank %d RecvValue", row, (rank+1)%4))
		}
		require.ElementsMatch(t, arrows, l.arrows)
	})
}

func TestEachPointToPointCallIsOneSlice(t *testing.T) {
	j, path := traced(t, alone(1))
	j.pass(t, func(t testing.TB, c *mpi.Comm) {
		buf := make([]int32, long)
		for _, peer := range []int{0, mpi.ProcNull} {
			require.NoError(t, mpi.Send(c, buf[:1], peer, 0))
			require.NoError(t, errorOf(c.Probe(peer, 0)))
			require.NoError(t, errorOfBoth(c.Iprobe(peer, 0)))
			require.NoError(t, errorOfBoth(c.Iprobe(peer, 1)))
			require.NoError(t, errorOf(mpi.Recv(c, buf, peer, 0)))
			require.NoError(t, errorOf(mpi.Sendrecv(c, buf, peer, 0, buf, peer, 0)))
			receive := mpi.RecvInit(c, buf, peer, 0).Start()
			require.NoError(t, mpi.Ssend(c, pattern(0, long), peer, 0))
			wait(t, receive)
		}
	})
	calls := strings.Fields("Send Probe Iprobe Iprobe Recv Sendrecv Start Ssend Wait")
	require.Equal(t, slices.Repeat(calls, 2), readTrace(t, path).calls("rank 0"))
}

func TestTheTraceOfAFailedJobIsWritten(t *testing.T) {
	for name, end := range outcomes {
		eachJob(t, []int{4}, func(t *testing.T, j job) {
			j, path := traced(t, j)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			err := j.run(ctx, t, func(c *mpi.Comm) error {
				if err := c.Barrier(); err != nil || c.Rank() != 3 {
					return err
				}
				return end(c, cancel)
			})
			require.Equal(t, name == "success", err == nil, name)
			l := readTrace(t, path)
			for rank := range 4 {
				require.Equal(t, []string{"Barrier"}, l.calls(fmt.Sprint("rank ", rank)), name)
			}
		})
	}
}

func TestATraceThatCannotBeWrittenStopsTheJobAtItsStart(t *testing.T) {
	eachJob(t, []int{2}, func(t *testing.T, j job) {
		requireError(t, j.run(t.Context(), t, (*mpi.Comm).Barrier), mpi.ErrArg, "cannot write the trace", "missing")
	}, mpi.WithParam("trace", filepath.Join(t.TempDir(), "missing", "trace.json")))
}

func TestStatsCountCallsAndTheBytesOfEachTransport(t *testing.T) {
	var out bytes.Buffer
	placed(8, 2, 2, mpi.WithParam("stats", "on"), mpi.WithStdout(&out)).pass(t, func(t testing.TB, c *mpi.Comm) {
		for peer, n := range map[int]int{1: 10, 2: long, 7: 100} {
			if c.Rank() == 0 {
				send(t, c, 0, n, peer, 0)
			} else if c.Rank() == peer {
				expect(t, c, 0, n, 0, 0)
			}
		}
	})
	require.Regexp(t, `(?m)^Send +3 .* 0 +8\.00$`, out.String())
	require.Regexp(t, `(?m)^Recv +3 `, out.String())
	require.Contains(t, out.String(), fmt.Sprintf("self       40\nshm        %d\ntcp        400\n", 4*long))
}

func TestStatsCountStartAsStart(t *testing.T) {
	var out bytes.Buffer
	alone(1, mpi.WithParam("stats", "on"), mpi.WithStdout(&out)).pass(t, func(t testing.TB, c *mpi.Comm) {
		in, out := mpi.RecvInit(c, int32s(1), 0, 0), mpi.SendInit(c, int32s(1), 0, 0)
		for range 3 {
			require.NoError(t, mpi.WaitAll(in.Start(), out.Start()))
		}
	})
	require.Regexp(t, `(?m)^Start +6 `, out.String())
	require.NotContains(t, out.String(), "Init")
}
