//go:build rigs && !verbs

package rigs

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// verbsSuite is the part of the suite in ./mpi for which the emulated guest has time.
var verbsSuite = []string{
	"TestEverySendDeliversEveryLength/verbs-2",
	"TestMessagesNeverOvertake/verbs-5",
	"TestTruncationFillsTheBufferAndConsumesTheMessage/verbs-2",
	"TestReceiveCompletesWhileTheSenderComputes/verbs-2",
	"TestSleepingReceiverHoldsNoMoreThanTheUnexpectedLimit/verbs-2",
	"TestNoBufferIsInUseAfterRun/verbs-2",
	"TestNoRankLeavesABarrierEarly/auto/verbs-5",
	"TestCollectivesGiveTheSerialAnswer/*/verbs-5",
	"TestCollectivesNeedNoEagerMessages/auto/verbs-5",
	"TestLongBlocks/verbs-6",
	"TestEveryPairOfShapesIsDelivered/verbs-2",
	"TestViewsOfSeveralStreamsCrossEachOther/verbs-2",
	"TestValueCollectivesGiveTheSerialAnswer/verbs-5",
	"TestCollectivesAdvanceWhileTheCallerComputes/verbs-5",
	"TestPutAndGetMoveEverySize/verbs-3",
	"TestViewsLieSideBySideInAWindow/verbs-2",
	"TestFlushCoversRequestsThatHaveNotBeenWaitedFor/verbs-2",
	"TestTheTargetNeedNotCallTheLibrary/verbs-2",
	"TestAPartStaysAfterItsRankHasReturned/verbs-2",
	"TestWhatARankHasPutArrivesAlthoughItReturnsAtOnce/verbs-2",
	"TestRandomOperationsOnAWindowFollowASerialModel/verbs-2",
	"TestCallsOnAFailedRankFail/*/verbs-4",
}

// TestVerbs builds tests and programs with the tag and with cgocheck2, and runs
// them in the guest.
func TestVerbs(t *testing.T) {
	dir := t.TempDir()
	for _, args := range [][]string{
		{"test", "-c", "-vet=off", "-tags=rigs,verbs", "-o", dir, "../transports/verbs", "../mpi", "."},
		{"build", "-tags=rigs,verbs", "-o", dir, "../cmd/mpirun-go", "../cmd/mpirun-go/testdata/probe", "./testdata/windows", "../benchmarks/cg", "../examples/samplesort"},
	} {
		build := exec.CommandContext(t.Context(), "go", args...)
		build.Env = append(os.Environ(), "CGO_ENABLED=1", "GOEXPERIMENT=cgocheck2")
		out, err := build.CombinedOutput()
		require.NoError(t, err, "the build needs gcc and libibverbs-dev: %s", out)
	}

	t.Run("transport", func(t *testing.T) {
		passed, skipped := inGuest(t, filepath.Join(dir, "verbs.test"))
		require.Contains(t, passed, "TestConformance/Order")
		require.Equal(t, "TestConformance/ReadMemory", skipped, "an endpoint is no MemoryReader, but all else applies")
	})
	t.Run("suite", func(t *testing.T) {
		suiteInGuest(t, filepath.Join(dir, "mpi.test"), "verbs", verbsSuite)
	})
	t.Run("processes", func(t *testing.T) {
		passed, skipped := inGuest(t, filepath.Join(dir, "rigs.test"), "-test.run=^TestVerbs")
		require.Contains(t, passed, "TestVerbs")
		require.Empty(t, skipped)
	})
}

func TestVerbsWithoutTheTag(t *testing.T) {
	const reason = "this program was built without libibverbs; build it with -tags verbs"
	out, err := exec.CommandContext(t.Context(), "go", "run", "../cmd/mpirun-go", "info").CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Contains(t, string(out), "verbs  unavailable: "+reason)

	runMixed(t, bothRails)
	for _, p := range start(t, "mixed", param("transports", "verbs,tcp")) {
		require.Contains(t, p.failure(t), "transport verbs was asked for but is unavailable: "+reason)
	}
}
