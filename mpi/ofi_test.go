//go:build ofi

package mpi_test

import "github.com/mpigo/mpigo/mpi"

// The layout leaves TCP out, so a job that passes has used ofi. FI_PROVIDER chooses the provider. Give
// -layout ofi, as the other layouts expect TCP between hosts.
func init() {
	extra := []mpi.Option{mpi.WithParam("transports", "ofi")}
	if emulated { // where twenty jobs that connect at once, beside ranks that compute, outlast a probe's default
		extra = append(extra, mpi.WithParam("peer_timeout", "3m"))
	}
	layouts = append(layouts, layout{name: "ofi", shape: manyHosts, extra: extra})
}
