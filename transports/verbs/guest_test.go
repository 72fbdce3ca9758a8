//go:build verbs && linux && cgo

package verbs

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/fabric"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/verbs/internal/device"
	"github.com/mpigo/mpigo/transports/verbs/internal/ibv"
)

// Under the build tag the tests need the devices of rigs/verbs-vm:
//
//	go test -tags verbs -exec "$PWD/rigs/verbs-vm" ./transports/verbs

func softRoCE(int) device.Host { return ibv.Host{} }

func init() { rigs["rxe"] = func(*testing.T) rig { return softRoCE } }

func TestSoftRoCEHasAModuleForEachPort(t *testing.T) {
	modules, err := Transport{}.Open(transports.Config{Processes: 2, Secret: []byte("secret"), Timeout: patience})
	require.NoError(t, err)
	require.Len(t, modules, 2)
	for i, network := range []string{"192.0.2.0/24", "198.51.100.0/24"} {
		m := modules[i].(module)
		require.Equal(t, transports.Info{
			Device: fmt.Sprintf("rxe%d:1", i), Exclusivity: transports.ExclusivityVerbs, Latency: 2, Bandwidth: 2500, EagerLimit: 8 * kib,
		}, m.Info())
		require.Equal(t, fabric.Port{
			Number: 1, Subnet: m.Port().Subnet, MTU: 4096, Methods: []fabric.Method{{ID: datagramMethod, Priority: 1, Blob: m.Card()}},
		}, m.Port())
		require.Equal(t, network, m.Rail())
		require.NoError(t, m.Close())
	}
	require.NotEqual(t, modules[0].(fabric.Module).Port().Subnet, modules[1].(fabric.Module).Port().Subnet)
}

func output(t *testing.T, command ...string) string {
	out, err := exec.Command(command[0], command[1:]...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

func numberAfter(t *testing.T, text, label string) (n int) {
	_, rest, _ := strings.Cut(text, label)
	_, err := fmt.Sscan(rest, &n)
	require.NoError(t, err, text)
	return n
}

// pinnedKiB is the memory that the process has registered.
func pinnedKiB(t *testing.T) int {
	status, err := os.ReadFile("/proc/self/status")
	require.NoError(t, err)
	return numberAfter(t, string(status), "VmPin:")
}

// notReady counts the messages that have found no receive. It does not read sysfs, which repeats a
// value until the kernel's next tick.
func notReady(t *testing.T) int {
	return numberAfter(t, output(t, "rdma", "statistic", "show", "link", "rxe0/1"), " send_rnr_err ")
}

func TestSoftRoCEMakesQueuePairsOnFirstUseAndReleasesAll(t *testing.T) {
	connected := func() int { return strings.Count(output(t, "rdma", "resource", "show", "qp"), " type RC ") }
	job := startJob(t, softRoCE, 3)
	require.Zero(t, connected())
	buffers := pinnedKiB(t)
	exchangeStream(t, job[0], job[1], noise(mib))
	require.Equal(t, 2, connected())
	require.Equal(t, buffers, pinnedKiB(t), "memory stays registered after its transfer")

	for _, p := range job {
		require.NoError(t, p.Close())
	}
	require.Zero(t, pinnedKiB(t))
	require.NotContains(t, output(t, "rdma", "resource", "show", "pd"), " pid ")
}

func TestSoftRoCENeverLacksAReceive(t *testing.T) {
	job, before := startJob(t, softRoCE, 9), notReady(t)
	for range 2 {
		flood(t, job)()
	}
	require.Equal(t, before, notReady(t))
}

func TestSoftRoCEWaitsForAShortSharedQueue(t *testing.T) {
	job := startJob(t, softRoCE, 8, withDevice(func(a *device.Attributes) { a.SharedReceives = 16 }))
	for _, p := range job[1:] {
		exchangeFrame(t, p, job[0])
	}
	before, check := notReady(t), flood(t, job)
	// That is more than any count of retries but the endless one would allow.
	require.Eventually(t, func() bool { return notReady(t) > before+8*len(job) }, patience, 10*time.Millisecond)
	check()
}

func TestSoftRoCESleepsInTheNetpollerOncePollingEnds(t *testing.T) {
	a, b := startPair(t, softRoCE)
	a.Poll()
	b.Poll()
	asleep := regexp.MustCompile(`\[IO wait.*\n(.+\n)*.*\(\*queues\)\.Await`)
	stacks := make([]byte, mib)
	require.Eventually(t, func() bool { return len(asleep.FindAll(stacks[:runtime.Stack(stacks, true)], -1)) == 2 }, patience, 10*time.Millisecond)
	exchangeFrame(t, a, b)
}

func sharedMapping(t *testing.T, size int) []byte {
	fd, err := unix.MemfdCreate("window", unix.MFD_CLOEXEC)
	require.NoError(t, err)
	defer func() { require.NoError(t, unix.Close(fd)) }()
	require.NoError(t, unix.Ftruncate(fd, int64(size)))
	b, err := unix.Mmap(fd, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, unix.Munmap(b)) })
	return b
}

func TestSoftRoCETransfersEverySize(t *testing.T) {
	const size = transports.MaxStream + 8
	for name, target := range map[string][]byte{"heap": make([]byte, size+1)[1:], "memfd": sharedMapping(t, size)} {
		t.Run(name, func(t *testing.T) {
			job := startJob(t, softRoCE, 2)
			start := expose(t, job[1], target)
			pinned := pinnedKiB(t)
			// The first waits for the connection.
			for _, size := range []int{32*kib + 1, 1, 8, 256, 257, 4096, 8 * kib, 8*kib + 1, 32 * kib, mib + 1, transports.MaxStream} {
				roundTrip(t, job[0].to[1], target, start, size)
			}
			require.Equal(t, pinned, pinnedKiB(t), "memory stays registered after its transfer")
		})
	}
}

func TestSoftRoCETransfersAllocateNothingIfShort(t *testing.T) {
	a, b := startPair(t, softRoCE)
	start, results := expose(t, b, make([]byte, 32*kib)), make(chan error, 1)
	done := func(err error) { results <- err }
	for _, size := range []int{8, 32 * kib} {
		local := make([]byte, size)
		for _, op := range []operation{write, read} {
			var err error
			require.Zero(t, testing.AllocsPerRun(50, func() {
				op(a.to[1], local, start, done)
				err = cmp.Or(err, <-results)
			}))
			require.NoError(t, err)
		}
	}
}

// underMemlock reports whether this process runs under the limit. If not, it runs
// the test in one that does, and that lacks the capability by which root ignores it.
func underMemlock(t *testing.T, limit uint64) bool {
	var current unix.Rlimit
	require.NoError(t, unix.Getrlimit(unix.RLIMIT_MEMLOCK, &current))
	if current.Cur != limit {
		require.Contains(t, output(t, "prlimit", fmt.Sprint("--memlock=", limit), "setpriv", "--bounding-set=-ipc_lock", "--inh-caps=-ipc_lock",
			os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$"), "--- PASS: "+t.Name())
	}
	return current.Cur == limit
}

func TestSoftRoCEUnderAMemlockLimit(t *testing.T) {
	const limit = 8 * mib
	if !underMemlock(t, limit) {
		return
	}
	var log strings.Builder
	logger := slog.New(slog.NewTextHandler(&log, nil))
	job := startJob(t, softRoCE, 2, func(p *process) { p.config.Logger = logger })
	pinned := pinnedKiB(t)
	target := sharedMapping(t, limit)
	room := limit - pinned*kib
	for _, size := range []int{limit, room} { // the second fits, but leaves nothing for queue pairs
		_, _, ok := job[1].Expose(target[:size])
		require.False(t, ok)
		require.Equal(t, pinned, pinnedKiB(t))
	}
	require.Equal(t, 1, strings.Count(log.String(), "verbs serves a window that it cannot register by messages"))
	require.Contains(t, log.String(), "limited to 8192 KiB")

	start := expose(t, job[1], target[:room-128*kib])
	for _, size := range []int{mib + 1, transports.MaxStream} {
		roundTrip(t, job[0].to[1], target, start, size)
	}
	require.Equal(t, 1, strings.Count(log.String(), "verbs copies large messages"))
}
