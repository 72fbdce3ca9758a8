package oob

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/fault"
)

func TestCausesKeepTheirStructure(t *testing.T) {
	plain := fmt.Errorf("bad \xff byte: %w", fault.ErrTag)
	for sent, want := range map[error]error{
		context.Canceled:                                  fault.Port(context.Canceled),
		&fault.Rank{Rank: 0, Err: plain}:                  &fault.Rank{Rank: 0, Err: fault.Port(plain)},
		&fault.Rank{Rank: 3, Err: &fault.Abort{Code: -7}}: &fault.Rank{Rank: 3, Err: &fault.Abort{Code: -7}},
		&fault.Lost{Process: 2, Err: plain}:               &fault.Lost{Process: 2, Err: fault.Port(plain)},
	} {
		got, err := unmarshalCause(marshalCause(sent))
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestAClaimedLengthAllocatesNothing(t *testing.T) {
	for length, want := range map[uint32]error{maxBody: io.ErrUnexpectedEOF, maxBody + 1: ErrProtocol} {
		header := binary.BigEndian.AppendUint32([]byte{byte(kindCard), 0, 0, 0, 0}, length)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := readFrame(bytes.NewReader(header))
		runtime.ReadMemStats(&after)
		require.ErrorIs(t, err, want)
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(maxBody/16))
	}
}

func TestAWelcomeHasTheLowestVersionThatFits(t *testing.T) {
	for step, want := range map[int]uint32{1: version, 2: versionScattered} {
		sent := Welcome{Processes: 2, Size: 4, Ranks: bootstrap.RankSet{{First: 1, Count: 2, Step: step}}}
		f := sent.frame()
		require.Equal(t, want, f.number)
		require.Equal(t, want == version, bytes.HasSuffix(f.body, []byte(`,"First":1,"Count":2}`)), "%s", f.body)
		got, err := parseWelcome(f)
		require.NoError(t, err)
		require.Equal(t, sent, got)
	}
}

// A program that does not know simulation must refuse the welcome, and not run its ranks for real.
func TestAWelcomeToASimulationHasAVersionOfItsOwn(t *testing.T) {
	sent := Welcome{Processes: 1, Size: 2, Ranks: bootstrap.SetOf(0, 1), Simulation: &Simulation{Seed: math.MaxUint64}}
	f := sent.frame()
	require.Greater(t, f.number, uint32(versionScattered))
	got, err := parseWelcome(f)
	require.NoError(t, err)
	require.Equal(t, sent, got)
}

func TestBadWelcomes(t *testing.T) {
	good := Welcome{Processes: 2, Size: 4, Ranks: bootstrap.RankSet{{First: 2, Count: 2, Step: 1}}}
	f := good.frame()
	f.number = versionSimulated + 1
	_, err := parseWelcome(f)
	require.ErrorContains(t, err, "one version of mpigo")

	good.Ranks[0].Count++
	_, err = parseWelcome(good.frame())
	require.ErrorIs(t, err, ErrProtocol)
}

func FuzzFrame(f *testing.F) {
	f.Add(Welcome{Job: "job", Processes: 2, Size: 4, Ranks: bootstrap.RankSet{{First: 2, Count: 2, Step: 1}}}.frame().appendTo(nil))
	f.Add(frame{kindOutput, 3, []byte("text\n")}.appendTo(nil))
	f.Add(frame{kindFailed, 0, marshalCause(&fault.Rank{Rank: 1, Err: &fault.Abort{Code: 2}})}.appendTo(nil))
	f.Add([]byte{byte(kindCard), 0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff})
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := readFrame(bytes.NewReader(data))
		if err != nil {
			return
		}
		require.True(t, bytes.HasPrefix(data, got.appendTo(nil)))
		if w, err := parseWelcome(got); err == nil {
			require.LessOrEqual(t, w.Ranks.Len(), w.Size)
		}
		report, err := parseReport(got)
		if failed, ok := report.(Failed); ok && err == nil {
			require.NotZero(t, fault.ExitStatus(failed.Cause))
		}
	})
}
