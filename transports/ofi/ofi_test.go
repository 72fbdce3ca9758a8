//go:build ofi && linux && cgo

package ofi

import (
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/transporttest"
)

var providers = flag.String("providers", "tcp;ofi_rxm,shm", "those to test, with commas between them")

func eachProvider(t *testing.T, test func(*testing.T, Transport)) {
	for provider := range strings.SplitSeq(*providers, ",") {
		t.Run(provider, func(t *testing.T) { test(t, Transport{Provider: provider, Software: true}) })
	}
}

func open(t *testing.T, transport Transport) []transports.Module {
	modules, err := transport.Open(transports.Config{Processes: 2, OneMachine: true, Secret: []byte("secret"), Timeout: time.Minute})
	require.NoError(t, err)
	for _, m := range modules {
		t.Cleanup(func() { require.NoError(t, m.Close()) })
	}
	return modules
}

func TestConformance(t *testing.T) {
	eachProvider(t, func(t *testing.T, transport Transport) {
		t.Run("Load", func(t *testing.T) { open(t, transport) }) // the libraries keep some files open from then on
		transporttest.Run(t, transport)
	})
}
