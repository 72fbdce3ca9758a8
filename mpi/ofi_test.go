//go:build ofi

package mpi_test

import "github.com/mpigo/mpigo/mpi"

// The layout leaves TCP out, so a job that passes has used ofi. FI_PROVIDER chooses the provider. Give
// -layout ofi, as the other layouts expect TCP between hosts.
func init() {
	layouts = append(layouts, layout{name: "ofi", shape: manyHosts, extra: []mpi.Option{mpi.WithParam("transports", "ofi")}})
}
