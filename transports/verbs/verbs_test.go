//go:build verbs && linux && cgo

package verbs

import (
	"net/netip"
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
	"github.com/mpigo/mpigo/transports/transporttest"
	"github.com/mpigo/mpigo/transports/verbs/internal/ibv"
)

// The suite uses only the first module that reaches a peer.
func TestConformance(t *testing.T) { transporttest.Run(t, Transport{Devices: []string{"rxe0"}}) }

func TestEachActivePortIsAModule(t *testing.T) {
	modules, err := Transport{}.Open(testConfig(0, 2, nil))
	require.NoError(t, err)
	require.Len(t, modules, 2)
	for i, network := range []string{"192.0.2.0/24", "198.51.100.0/24"} {
		m := modules[i]
		require.Equal(t, transports.Info{
			Device: []string{"rxe0:1", "rxe1:1"}[i], Exclusivity: transports.ExclusivityVerbs, Latency: 2, Bandwidth: 2500, EagerLimit: eagerLimit,
		}, m.Info())
		require.Equal(t, fabric.Port{
			Number: 1, Subnet: roceCard(network).subnetID(), MTU: 4096, Methods: []fabric.Method{{ID: datagramMethod, Priority: 1, Blob: m.Card()}},
		}, m.(fabric.Module).Port())
		require.Equal(t, netip.MustParsePrefix(network), m.(*module).card().subnet())
		require.NoError(t, m.Close())
	}
	require.NotEqual(t, modules[0].(fabric.Module).Port().Subnet, modules[1].(fabric.Module).Port().Subnet)
}

// resources returns the kernel's list of this process's objects of a kind.
func resources(t *testing.T, kind string) (lines []string) {
	out, err := exec.Command("rdma", "resource", "show", kind).CombinedOutput()
	require.NoError(t, err, "%s", out)
	for line := range strings.Lines(string(out)) {
		if strings.Contains(line, " pid ") {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestQueuePairsAreMadeOnFirstUseAndAllIsReleased(t *testing.T) {
	connected := func() int { return strings.Count(strings.Join(resources(t, "qp"), ""), " type RC ") }
	job := startJob(t, 3)
	require.Zero(t, connected())
	buffers := pinnedKiB(t)
	exchangeStream(t, job[0], job[1], 1<<20)
	require.Equal(t, 2, connected())
	require.Equal(t, buffers, pinnedKiB(t), "memory stays registered after its transfer")

	for _, p := range job {
		require.NoError(t, p.Close())
	}
	require.Zero(t, pinnedKiB(t))
	require.Empty(t, resources(t, "pd"))
}

func TestLargeStreamsAreReadAndSmallOnesCopied(t *testing.T) {
	job := startJob(t, 2)
	exchangeFrame(t, job[0], job[1])
	exchangeFrame(t, job[1], job[0])
	messages := counting(t, "rdma_recvs")
	exchangeStream(t, job[0], job[1], maxCopied)
	require.GreaterOrEqual(t, messages(), maxCopied/eagerLimit)
	messages = counting(t, "rdma_recvs")
	exchangeStream(t, job[0], job[1], transports.MaxStream)
	require.Less(t, messages(), 10, "an offer, its answer and some pulses")
}

// Soft-RoCE enforces neither limit, so these count packets. Without a limit there
// is one for every 4096 bytes, and one to ask for each read.
func TestTheSmallerLimitsOfAPairHold(t *testing.T) {
	const size, reads = 1 << 20, 1 << 20 / (16 << 10)
	for name, c := range map[string]struct {
		adjust  func(*port)
		packets int
	}{
		"MTU":        {func(p *port) { p.MTU = 1024 }, size / 1024},
		"max_msg_sz": {func(p *port) { p.MaxMessage = size / reads }, size/4096 + reads},
	} {
		t.Run(name, func(t *testing.T) {
			job := startJob(t, 2, c.adjust)
			exchangeFrame(t, job[0], job[1])
			for from := range job {
				packets := counting(t, "sent_pkts")
				exchangeStream(t, job[from], job[1-from], size)
				require.GreaterOrEqual(t, packets(), c.packets)
			}
		})
	}
}

// flood has every other process send frames to the first, which is held up until
// check takes them.
func flood(t *testing.T, job []*process) (check func()) {
	const frames = 4 * window
	for _, p := range job[1:] {
		exchangeFrame(t, p, job[0])
	}
	for i := range uint64(frames) {
		for _, p := range job[1:] {
			require.NoError(t, p.to[0].Send(transports.Header{uint64(p.config.Process), i}, make([]byte, i)))
		}
	}
	return func() {
		got := make([]uint64, len(job))
		for range frames * len(job[1:]) {
			h := next(t, job[0].frames)
			require.Equal(t, got[h[0]], h[1])
			got[h[0]]++
		}
	}
}

func TestCreditsKeepOneSenderFromEmptyingTheSharedQueue(t *testing.T) {
	job := startJob(t, 2)
	refusals := counting(t, "send_rnr_err")
	check := flood(t, job)
	job[1].mu.Lock()
	waiting := job[1].to[0].outbox.size
	job[1].mu.Unlock()
	require.GreaterOrEqual(t, waiting, 3*window)
	check()
	require.Zero(t, refusals())
}

func TestManySendersOutlastAnEmptySharedQueue(t *testing.T) {
	job := startJob(t, 3+receiveBuffers/window)
	refusals := counting(t, "send_rnr_err")
	check := flood(t, job)
	// That is more than any count of retries but the endless one would allow.
	require.Eventually(t, func() bool { return refusals() > 8*len(job) }, patience, 10*time.Millisecond)
	check()
}

// Each peer gets too few frames for one to be signalled for their number.
func TestUnsignalledSendsNeverTakeAllBuffers(t *testing.T) {
	const each = signalEvery - 1
	job := startJob(t, 2+sendBuffers/each)
	for _, p := range job[1:] {
		for range each {
			exchangeFrame(t, job[0], p)
		}
	}
}

func TestErrorCompletionNamesItsStatus(t *testing.T) {
	job := startJob(t, 2)
	exchangeFrame(t, job[0], job[1])
	job[0].mu.Lock()
	job[0].to[1].send(message{kind: offer, size: 100, payload: marshalRemote(ibv.Remote{Address: 1 << 20, Key: 1})})
	job[0].mu.Unlock()
	const status = `verbs rxe0:1: a work request completed with status 10, "remote access error"`
	require.ErrorContains(t, next(t, job[1].lost), status)
	require.ErrorContains(t, next(t, job[1].placed), status)
}

func TestNonsenseLosesThePeer(t *testing.T) {
	for _, messages := range [][]message{
		{{kind: pulse + 1}},
		{{kind: taken}},
		{{kind: chunk, size: 3, payload: []byte{1, 2}}, {kind: chunk, size: 3, payload: []byte{3, 4}}},
		{{kind: chunk, size: 3, payload: []byte{1, 2}}, {kind: offer, size: 3, payload: make([]byte, remoteSize)}},
	} {
		job := startJob(t, 2)
		job[0].mu.Lock()
		require.NoError(t, job[0].to[1].start())
		for _, msg := range messages {
			job[0].to[1].send(msg)
		}
		job[0].mu.Unlock()
		require.ErrorIs(t, next(t, job[1].lost), errMessage)
		require.ErrorIs(t, next(t, job[0].lost), errDisconnected)
	}
}

func TestStreamsAreCopiedWhileAQueuePairWantsRoom(t *testing.T) {
	job := startJob(t, 2)
	exchangeFrame(t, job[0], job[1])
	const size = 1 << 20
	sends, tries := counting(t, "rdma_sends"), 0
	require.NoError(t, makeRoom(patience, nil, func() error {
		tries++
		if tries == 1 {
			return os.NewSyscallError("ibv_create_qp", unix.ENOMEM)
		}
		exchangeStream(t, job[0], job[1], size)
		return nil
	}))
	require.Greater(t, sends(), size/eagerLimit/2)
	require.ErrorIs(t, makeRoom(time.Millisecond, nil, func() error { return unix.ENOMEM }), unix.ENOMEM)
}

func TestModuleSleepsInTheNetpollerOncePollingEnds(t *testing.T) {
	job := startJob(t, 2)
	for _, p := range job {
		p.Poll()
	}
	exchangeFrame(t, job[0], job[1])
	asleep := regexp.MustCompile(`\[IO wait.*\n(.+\n)*.*\(\*CQ\)\.Await`)
	stacks := make([]byte, 1<<20)
	require.Eventually(t, func() bool {
		return len(asleep.FindAll(stacks[:runtime.Stack(stacks, true)], -1)) == len(job)
	}, patience, 10*time.Millisecond)
	exchangeFrame(t, job[0], job[1])
}
