//go:build udapl && linux && cgo

package udapl

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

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
