//go:build udapl && linux && cgo

package udapl

import (
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/transporttest"
)

// These tests need the adapters of rigs/verbs-vm:
//
//	go test -tags udapl -exec "$PWD/rigs/verbs-vm" ./transports/udapl

func open(t *testing.T, transport Transport) ([]transports.Module, error) {
	modules, err := transport.Open(transports.Config{Processes: 2, Secret: []byte("secret"), Timeout: time.Minute})
	for _, m := range modules {
		t.Cleanup(func() { require.NoError(t, m.Close()) })
	}
	return modules, err
}

func TestConformance(t *testing.T) {
	transport := Transport{Include: []string{"rxe0"}}
	_, err := open(t, transport) // the libraries keep some files open from then on
	require.NoError(t, err, "run this test in rigs/verbs-vm")
	transporttest.Run(t, transport)
}

func TestChoiceOfAdapters(t *testing.T) {
	for include, want := range map[string]string{
		"":                   "rxe0 on 192.0.2.0/24, rxe1 on 198.51.100.0/24",
		"rxe1,elsewhere":     "rxe1 on 198.51.100.0/24",
		"198.51.0.0/16":      "rxe1 on 198.51.0.0/16",
		"rxe0,198.51.0.0/16": "rxe0 on 192.0.2.0/24, rxe1 on 198.51.0.0/16",
		"10.0.0.0/8":         `rxe0, rxe1: left out by the parameter "udapl_include"`,
		"elsewhere":          `the DAT registry has no adapter that the parameter "udapl_include" names`,
	} {
		modules, err := open(t, Transport{Include: strings.FieldsFunc(include, func(r rune) bool { return r == ',' })})
		var got []string
		for _, m := range modules {
			got = append(got, m.Info().Device+" on "+m.(extension.ProbedModule).Rail())
		}
		if err != nil {
			got = []string{err.Error()}
		}
		require.Equal(t, want, strings.Join(got, ", "))
	}
}

func TestAPortThatTheRegistryListsTwiceIsUsedOnce(t *testing.T) {
	ip := netip.MustParseAddr("192.0.2.1")
	_, err := (&choice{taken: map[netip.Addr]string{ip: "first"}}).subnet("second", ip)
	require.EqualError(t, err, "it has the address of first")
}

// rerun runs the test in a process with a registry of its own, as the library reads that only once.
func rerun(t *testing.T, entry string, env ...string) (output string) {
	registry := filepath.Join(t.TempDir(), "dat.conf")
	require.NoError(t, os.WriteFile(registry, []byte(entry+"\n"), 0o600))
	test := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=2m")
	test.Env = append([]string{"DAT_OVERRIDE=" + registry, "RERUN=1"}, env...)
	out, err := test.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

func isRerun() bool { return os.Getenv("RERUN") != "" }

func TestTheLibraryPrintsOnlyIfAsked(t *testing.T) {
	if isRerun() {
		_, err := open(t, Transport{})
		require.EqualError(t, err, "absent: dat_ia_openv: DAT_INVALID_ADDRESS")
		return
	}
	const entry = `absent u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 "absent0 0" ""`
	require.NotContains(t, rerun(t, entry), "absent0")
	require.Contains(t, rerun(t, entry, "DAPL_DBG_TYPE=1"), "Is absent0 configured?")
}

// A lossSink is the sink of a process that hears of nothing but a loss.
type lossSink struct {
	transports.Inbox
	lost chan error
}

func (s lossSink) From(int) transports.Inbox { return s }
func (s lossSink) Lost(err error)            { s.lost <- err }

// The last greeting to a peer that has gone is a request to connect. The socket provider's thread
// repeats one that is refused, and aborts if its endpoint is freed meanwhile.
func TestClosingWhileARequestToConnectIsRefused(t *testing.T) {
	if !isRerun() {
		rerun(t, `socket u2.0 nonthreadsafe default libdaploscm.so.2 dapl.2.0 "rxe0 1" ""`)
		return
	}
	sink := lossSink{lost: make(chan error, 1)}
	start := func(process int) transports.Module {
		modules, err := Transport{}.Open(transports.Config{Process: process, Processes: 2, Secret: []byte("secret"), Timeout: 200 * time.Millisecond, Sink: sink})
		require.NoError(t, err)
		return modules[0]
	}
	for range 4 {
		m, gone := start(0), start(1)
		reach, err := m.AddProcs(t.Context(), []transports.Proc{{Index: 1, Cards: [][]byte{gone.Card()}}})
		require.NoError(t, err)
		require.NoError(t, gone.Close())
		require.NoError(t, reach.Endpoints[0].Send(transports.Header{}, nil))
		require.ErrorContains(t, <-sink.lost, "the peer does not answer")
		require.NoError(t, m.Close())
	}
}
