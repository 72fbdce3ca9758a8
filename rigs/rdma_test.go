//go:build rigs && !verbs

package rigs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

// guestSuite is the part of the suite in ./mpi for which the emulated guest has time.
var guestSuite = []string{
	"TestEverySendDeliversEveryLength/LAYOUT-2",
	"TestMessagesNeverOvertake/LAYOUT-5",
	"TestTruncationFillsTheBufferAndConsumesTheMessage/LAYOUT-2",
	"TestReceiveCompletesWhileTheSenderComputes/LAYOUT-2",
	"TestSleepingReceiverHoldsNoMoreThanTheUnexpectedLimit/LAYOUT-2",
	"TestNoBufferIsInUseAfterRun/LAYOUT-2",
	"TestNoRankLeavesABarrierEarly/auto/LAYOUT-5",
	"TestCollectivesGiveTheSerialAnswer/*/LAYOUT-5",
	"TestCollectivesNeedNoEagerMessages/auto/LAYOUT-5",
	"TestLongBlocks/LAYOUT-6",
	"TestEveryPairOfShapesIsDelivered/LAYOUT-2",
	"TestViewsOfSeveralStreamsCrossEachOther/LAYOUT-2",
	"TestValueCollectivesGiveTheSerialAnswer/LAYOUT-5",
	"TestCollectivesAdvanceWhileTheCallerComputes/LAYOUT-5",
	"TestPutAndGetMoveEverySize/LAYOUT-3",
	"TestViewsLieSideBySideInAWindow/LAYOUT-2",
	"TestFlushCoversRequestsThatHaveNotBeenWaitedFor/LAYOUT-2",
	"TestTheTargetNeedNotCallTheLibrary/LAYOUT-2",
	"TestAPartStaysAfterItsRankHasReturned/LAYOUT-2",
	"TestWhatARankHasPutArrivesAlthoughItReturnsAtOnce/LAYOUT-2",
	"TestRandomOperationsOnAWindowFollowASerialModel/LAYOUT-2",
	"TestCallsOnAFailedRankFail/*/LAYOUT-4",
}

func guestSuiteOn(layout string) (names []string) {
	for _, name := range guestSuite {
		names = append(names, strings.Replace(name, "LAYOUT", layout, 1))
	}
	return names
}

// TestRDMA builds tests and programs with the transports' tags and with cgocheck2, and runs them in the
// guest or on loopback. What starts often has only verbs, as libfabric is slow to load.
func TestRDMA(t *testing.T) {
	dir := t.TempDir()
	const all = "-tags=rigs,verbs,ofi,udapl"
	for _, args := range [][]string{
		{"test", "-c", "-vet=off", all, "-o", dir, "../transports/verbs", "../transports/ofi", "../transports/udapl", "../mpi"},
		{"test", "-c", "-vet=off", "-tags=rigs,verbs", "-o", dir, "."},
		{"build", "-tags=rigs,verbs", "-o", dir, "../cmd/mpirun-go", "../cmd/mpirun-go/testdata/probe", "./testdata/windows", "../examples/samplesort"},
		{"build", all, "-o", filepath.Join(dir, "all") + "/", "../cmd/mpirun-go", "../cmd/mpirun-go/testdata/probe", "./testdata/windows", "../benchmarks/cg"},
	} {
		// The experiment recompiles every package, which is quicker without debugging information.
		build := exec.CommandContext(t.Context(), "go", slices.Insert(args, 1, "-gcflags=all=-dwarf=false")...)
		build.Env = append(os.Environ(), "CGO_ENABLED=1", "GOEXPERIMENT=cgocheck2")
		out, err := build.CombinedOutput()
		require.NoError(t, err, "the build needs gcc, libibverbs-dev, libfabric-dev and libdapl-dev: %s", out)
	}

	for transport, args := range map[string][]string{
		"verbs": {"-test.skip=/fake"},
		"ofi":   {"-providers=verbs;ofi_rxm"},
		"udapl": nil,
	} {
		t.Run(transport, func(t *testing.T) {
			passed, skipped := inGuest(t, filepath.Join(dir, transport+".test"), args...)
			require.Regexp(t, "TestConformance/.*Order", passed)
			require.Regexp(t, `^(TestConformance/\S*ReadMemory\s*)+$`, skipped, "an endpoint is no MemoryReader, but all else applies")
		})
	}
	t.Run("suite on verbs", func(t *testing.T) { suiteInGuest(t, filepath.Join(dir, "mpi.test"), "verbs", guestSuiteOn("verbs")) })
	t.Run("suite on ofi", func(t *testing.T) {
		t.Setenv("FI_PROVIDER", "verbs,ofi_rxm")
		suiteInGuest(t, filepath.Join(dir, "mpi.test"), "ofi", guestSuiteOn("ofi"))
	})
	t.Run("ofi on loopback", func(t *testing.T) { runOnLoopback(t, dir) })
	t.Run("processes", func(t *testing.T) {
		passed, skipped := inGuest(t, filepath.Join(dir, "rigs.test"), "-test.run=^Test(Verbs|OFI|UDAPL)")
		for _, name := range []string{"TestVerbs", "TestOFI", "TestUDAPL"} {
			require.Contains(t, passed, name)
		}
		require.Empty(t, skipped)
	})
}

// slowAndUnrelated matches the slow tests of the suite that are about something else than a transport.
const slowAndUnrelated = "FaultRuns|NoAlarm|WrongPrograms|StaysQuiet|Launcher|Rendezvous|Main|ProgramsOutput|LinearWork|HangIsLogged|Example"

// runOnLoopback runs the tests of ofi, and the suite on each of two providers.
func runOnLoopback(t *testing.T, dir string) {
	var runs errgroup.Group
	for _, run := range []struct{ provider, name, arg string }{
		{"tcp,ofi_rxm,shm", "transports/ofi", "-providers=tcp;ofi_rxm,shm"}, {"tcp,ofi_rxm", "mpi", "-layout=ofi"}, {"shm", "mpi", "-layout=ofi"},
	} {
		runs.Go(func() error {
			test := exec.CommandContext(t.Context(), filepath.Join(dir, filepath.Base(run.name)+".test"), run.arg, "-test.skip="+slowAndUnrelated, "-test.timeout=10m")
			test.Dir, test.Env = filepath.Join("..", run.name), append(os.Environ(), "FI_PROVIDER="+run.provider)
			if out, err := test.CombinedOutput(); err != nil {
				return fmt.Errorf("%s on %s: %w\n%s", run.name, run.provider, err, out)
			}
			return nil
		})
	}
	require.NoError(t, runs.Wait())
}

func TestRDMAWithoutTheTags(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "run", "../cmd/mpirun-go", "info").CombinedOutput()
	require.NoError(t, err, "%s", out)
	runMixed(t, bothRails)
	for transport, library := range map[string]string{"verbs": "libibverbs", "ofi": "libfabric", "udapl": "libdat2"} {
		reason := "unavailable: this program was built without " + library + "; build it with -tags " + transport
		require.Regexp(t, transport+" +"+reason, string(out))
		for _, p := range start(t, "mixed", param("transports", transport+",tcp")) {
			require.Contains(t, p.failure(t), "transport "+transport+" was asked for but is "+reason)
		}
	}
}
