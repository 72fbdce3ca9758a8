//go:build !linux

package shm

import (
	"fmt"
	"runtime"

	"github.com/mpigo/mpigo/transports"
)

func open(transports.Config, bool) (transports.Module, error) {
	return nil, fmt.Errorf("shared memory is not supported on %s", runtime.GOOS)
}
