//go:build !(verbs && linux && cgo)

package verbs

import (
	"errors"

	"github.com/mpigo/mpigo/transports/verbs/internal/device"
)

func thisHost() (device.Host, error) {
	return nil, errors.New("this program was built without libibverbs; build it with -tags verbs, on Linux and with cgo")
}
