//go:build !(ofi && linux && cgo)

package ofi

import (
	"errors"

	"github.com/mpigo/mpigo/transports"
)

func (Transport) open(transports.Config) ([]transports.Module, error) {
	return nil, errors.New("this program was built without libfabric; build it with -tags ofi, on Linux and with cgo")
}
