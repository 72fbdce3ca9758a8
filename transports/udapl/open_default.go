//go:build !(udapl && linux && cgo)

package udapl

import (
	"errors"

	"github.com/mpigo/mpigo/transports"
)

// Built says whether the program has the transport.
const Built = false

func (Transport) open(transports.Config) ([]transports.Module, error) {
	return nil, errors.New("this program was built without libdat2; build it with -tags udapl, on Linux and with cgo")
}
