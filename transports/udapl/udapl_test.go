//go:build udapl && linux && cgo

package udapl

import (
	"net/netip"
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
