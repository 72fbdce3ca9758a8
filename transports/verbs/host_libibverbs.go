//go:build verbs && linux && cgo

package verbs

import (
	"github.com/mpigo/mpigo/transports/verbs/internal/device"
	"github.com/mpigo/mpigo/transports/verbs/internal/ibv"
)

func thisHost() (device.Host, error) { return ibv.Host{}, nil }
