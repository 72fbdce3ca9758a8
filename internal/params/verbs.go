package params

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Verbs holds the parameters of the transport verbs. They describe a host, so
// the processes of a job need not agree on them.
type Verbs struct {
	VerbsDevices  []string // DEVICE or DEVICE:PORT
	VerbsGIDIndex *uint8   // nil for auto
}

var verbs = []Param{
	{
		"verbs_devices", "list of DEVICE or DEVICE:PORT", "",
		"The only RDMA devices or ports that verbs uses.",
		func(v *Values, text string) (err error) {
			v.VerbsDevices, err = parseDevices(text)
			return err
		},
	},
	{
		"verbs_gid_index", "auto, or 0 to 255", "auto",
		"The entry of each port's GID table that verbs uses. On RoCE, auto prefers the first IPv4 address.",
		func(v *Values, text string) error {
			if text == "auto" {
				return nil
			}
			index, err := strconv.ParseUint(text, 10, 8)
			if err != nil {
				return errors.New("not auto or a number from 0 to 255")
			}
			v.VerbsGIDIndex = new(uint8(index))
			return nil
		},
	},
}

func parseDevices(text string) ([]string, error) {
	entries := list(text)
	for _, entry := range entries {
		device, port, hasPort := strings.Cut(entry, ":")
		if _, err := strconv.ParseUint(port, 10, 8); device == "" || hasPort && (err != nil || port[0] == '0') {
			return nil, fmt.Errorf("%q is not a device or a device and a port from 1 to 255, such as mlx5_0 or mlx5_0:1", entry)
		}
	}
	return entries, nil
}
