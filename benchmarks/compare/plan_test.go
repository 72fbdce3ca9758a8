package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var testSystems = []*system{
	{name: ourName, launcher: "mpirun-go", program: "mpibench", cg: "cg", tuning: ourTuning},
	{name: openMPI.name, launcher: "mpirun", program: "twin", tuning: openMPITunings[0]},
	{name: mpich.name, launcher: "mpiexec", program: "twin", tuning: mpichTunings[0]},
}

// systemsOf returns our system and the peers at all their tunings, or at the plain ones only.
func systemsOf(plain bool) []*system {
	systems := []*system{testSystems[0]}
	for _, p := range []*peer{openMPI, mpich} {
		for _, t := range p.tunings {
			if t.name == "" || !plain {
				systems = append(systems, &system{name: p.name, tuning: t})
			}
		}
	}
	return systems
}

func mustParse(t *testing.T, args ...string) settings {
	t.Helper()
	s, err := parse(args, io.Discard)
	require.NoError(t, err)
	return s
}

func TestFlags(t *testing.T) {
	for line, want := range map[string]int{"": 15, "-brief": 1, "-brief -rounds 2": 2} {
		require.Equal(t, want, mustParse(t, strings.Fields(line)...).rounds, line)
	}
	for line, want := range map[string]string{"-rounds 0": "one round", "-launches 0": "launch", "-t -1s": "negative", "-timeout 0": "timeout", "x": "no arguments", "-only (": "missing closing"} {
		_, err := parse(strings.Fields(line), io.Discard)
		require.ErrorContains(t, err, want, line)
	}
}

func TestOnly(t *testing.T) {
	for only, want := range map[string]string{
		"^bw/shm/8(/|$)":          "bw/shm/8 bw/shm/8/sweep",
		"^allreduce/tcp/24/":      "allreduce/tcp/24/sweep",
		"1 MiB stream.* tcp":      "bw/tcp/1048576",
		"launch":                  "launch/goroutines/0/ranks=64",
		"shm.*posted=10$":         "latency/shm/8/posted=10",
		"iallreduce/tcp.*overlap": "iallreduce/tcp/1048576/overlap",
	} {
		var names []string
		for _, r := range mustParse(t, "-sweep", "-only", only).rows() {
			names = append(names, r.name())
		}
		require.Equal(t, want, strings.Join(names, " "), only)
	}
}

// planned describes the sessions, with the runs of each heat in the first round.
func planned(s settings, systems ...*system) (sessions [][]string) {
	for _, session := range s.plan(s.rows(), systems) {
		var heats []string
		for _, h := range session {
			var runs []string
			for _, r := range h.order(0) {
				runs = append(runs, fmt.Sprint(r.system.name, " ", r.way))
			}
			heats = append(heats, fmt.Sprint(h.size, ": ", strings.Join(runs, ", ")))
		}
		sessions = append(sessions, heats)
	}
	return sessions
}

func TestAPeerRunsOnceForTwoOfOurWays(t *testing.T) {
	const shared, overTCP = "mpigo goroutines, Open MPI shm, mpigo shm, MPICH shm, mpigo goroutines", "Open MPI tcp, mpigo tcp, MPICH tcp"
	require.Equal(t, [][]string{{"8: " + shared, "1024: " + shared}, {"8: " + overTCP, "1024: " + overTCP}},
		planned(mustParse(t, "-only", `^latency/\w+/(8|1024)$`), testSystems...))
}

func TestPeersAreLeftOut(t *testing.T) {
	require.Equal(t, [][]string{{"0: mpigo goroutines"}}, planned(mustParse(t, "-only", "cg.*64"), testSystems...))
	require.Equal(t, [][]string{{"0: mpigo goroutines"}}, planned(mustParse(t, "-brief", "-only", "launch"), testSystems...))
}

func TestABaselineRunsInOurWayAndHasNoTargets(t *testing.T) {
	s := mustParse(t, "-baseline", "old", "-only", "^barrier/(goroutines|shm)|^cg.*64")
	require.Equal(t, [][]string{
		{"0: baseline goroutines, mpigo goroutines"}, {"0: baseline goroutines, mpigo goroutines"}, {"0: baseline shm, mpigo shm"},
	}, planned(s, testSystems[0], &system{name: baselineName, usage: "barrier", tuning: ourTuning}))
	for _, r := range s.rows() {
		require.Zero(t, r.target, r.name())
	}
}

func TestViewsAreHeldAgainstPackingByHandInTheSameWay(t *testing.T) {
	byHand := &system{name: byHandName, tuning: ourTuning}
	systems := slices.Insert(slices.Clone(testSystems), 1, byHand)
	s := mustParse(t, "-only", "^column/(goroutines|tcp)/512")
	require.Equal(t, [][]string{
		{"512: Open MPI shm, mpigo goroutines, MPICH shm"},
		{"512: by hand goroutines, mpigo goroutines"},
		{"512: Open MPI tcp, mpigo tcp, MPICH tcp", "512: by hand tcp, mpigo tcp"},
	}, planned(s, systems...))
	for _, h := range slices.Concat(s.plan(s.rows(), systems)...) {
		for _, r := range h.order(0) {
			require.Equal(t, r.system == byHand, slices.Contains(s.arguments(h, r), "-packed"), r)
		}
	}
}

func TestABaselineSkipsTheTestsThatItLacks(t *testing.T) {
	s := mustParse(t, "-baseline", "old", "-only", "^(barrier|face_x)/shm")
	require.Equal(t, [][]string{{"0: baseline shm, mpigo shm", "131072: mpigo shm"}},
		planned(s, testSystems[0], &system{name: baselineName, usage: "halo, barrier", tuning: ourTuning}))
}

func TestEveryPairIsAdjacentOnceAndAlternates(t *testing.T) {
	for ours := 1; ours <= 2; ours++ {
		for peers := 1; peers <= 5; peers++ {
			var all []runner
			for range ours + peers {
				all = append(all, runner{system: &system{}})
			}
			h := &heat{ours: all[:ours], peers: all[ours:]}
			m := newSamples()
			for round := range 2 {
				// Every run takes twice as long as the one before, so a ratio tells which ran first.
				runs := h.order(round)
				var readings []reading
				for i := range runs {
					readings = append(readings, reading{average: float64(int(1) << i)})
				}
				m.add(h, runs, readings)
			}
			require.Len(t, m.ratios, ours*peers)
			for _, ratios := range m.ratios {
				require.ElementsMatch(t, []float64{0.5, 2}, ratios, "%d of ours and %d peers", ours, peers)
			}
		}
	}
}

func TestRoundsAreSpreadOverLaunches(t *testing.T) {
	for j, want := range map[job][][]int{
		on("bw", 2):        {{0}, {1, 2}, {3}, {4, 5}, {6, 7}},
		on("halo", 64):     {{0, 1}, nil, {2, 3, 4}, nil, {5, 6, 7}},
		on(launchTest, 64): {{0}, nil, {1}, nil, {2}},
	} {
		var got [][]int
		for launch := range 5 {
			got = append(got, session{{job: j}}.rounds(launch, 5, 8))
		}
		require.Equal(t, want, got, j)
	}
}

func TestBriefValidatesEveryTestInEverySystem(t *testing.T) {
	s := mustParse(t, "-brief")
	validated := map[string]bool{}
	for _, h := range slices.Concat(s.plan(s.rows(), systemsOf(true))...) {
		for _, r := range h.order(0) {
			validated[r.system.name+" "+h.test] = slices.Contains(s.arguments(h, r), "-c")
		}
	}
	for test := range strings.FieldsSeq("latency exchange bw bw_blocking bibw mbw_mr multi_lat halo barrier bcast reduce allreduce allgather alltoall iallreduce init " +
		"face_x face_y face_z column transpose halo_3d put_latency get_latency fop_latency") {
		for _, system := range testSystems {
			require.True(t, validated[system.name+" "+test], "%s of %s", test, system.name)
		}
	}
}

func TestRanksAreBoundOnlyIfEachHasACore(t *testing.T) {
	for _, system := range testSystems {
		enoughCores, _ := system.flags(shm, 1)
		oversubscribed, _ := system.flags(shm, 1<<20)
		require.Contains(t, strings.Join(enoughCores, " "), "bind-to core")
		require.NotContains(t, strings.Join(oversubscribed, " "), "bind-to core")
	}
}

func TestReadCSV(t *testing.T) {
	h := &heat{job: on("iallreduce", 2), size: 8}
	const head = "test,bytes,avg_us,pure_us,overlap_percent\n"
	got, err := readCSV(h, "a \"warning\n"+head+"iallreduce,8,3,2,")
	require.NoError(t, err)
	require.Equal(t, reading{average: 3, pure: 2}, got)
	for _, wrong := range []string{"", head, head + "iallreduce,16,3,2,", head + "iallreduce,8,,2,", head + "iallreduce,8"} {
		_, err := readCSV(h, wrong)
		require.Error(t, err, wrong)
	}
}

func TestOneSidedRowsHaveTheirOwnTuningsAndLaunches(t *testing.T) {
	s := mustParse(t, "-only", `^(put_)?latency/(shm|tcp)/8(/delivered)?$`)
	var sessions [][]string
	for _, session := range s.plan(s.rows(), systemsOf(false)) {
		var heats []string
		for _, h := range session {
			var peers []string
			for _, r := range h.peers {
				require.Equal(t, h.test == "put_latency", r.system.tuning.oneSided, r)
				peers = append(peers, strings.TrimSpace(r.system.name+" "+r.system.tuning.name))
			}
			heats = append(heats, fmt.Sprint(h.test, " ", h.ours[0].way, ": ", strings.Join(peers, ", ")))
		}
		sessions = append(sessions, heats)
	}
	require.Equal(t, [][]string{
		{"latency shm: Open MPI, Open MPI UCX, Open MPI copy, MPICH"},
		{"put_latency shm: Open MPI, MPICH, MPICH dynamic"},
		{"latency tcp: Open MPI, Open MPI UCX, MPICH"},
		{"put_latency tcp: Open MPI UCX, MPICH, MPICH AM, MPICH RxM", "put_latency tcp: Open MPI UCX, MPICH AM"},
	}, sessions)
}

// Left to itself, each peer shares the memory of an allocated window between the ranks of a host.
func TestPeersKeepWindowsOnTCP(t *testing.T) {
	needed := map[string][]string{
		openMPI.name: {"--mca osc ucx", "UCX_TLS=tcp,self"},
		mpich.name:   {"MPIR_CVAR_NOLOCAL 1", "UCX_TLS tcp,self", "FI_PROVIDER tcp"},
	}
	s := mustParse(t, "-only", `_latency/tcp/`)
	for _, h := range slices.Concat(s.plan(s.rows(), systemsOf(false))...) {
		require.NotEmpty(t, h.peers, h.test)
		for _, r := range h.peers {
			for _, flag := range needed[r.system.name] {
				require.Contains(t, strings.Join(r.command(), " "), flag, r)
			}
		}
	}
}
