package params

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Verbs holds the parameters of the transport verbs. They describe a host, so
// the processes of a job need not agree on them.
type Verbs struct {
	VerbsDevices                     []string // DEVICE or DEVICE:PORT
	VerbsGIDIndex, VerbsTrafficClass *uint8   // nil for auto
	VerbsPartition                   uint16   // without the bit for full membership; 0 for auto
	VerbsServiceLevel                uint8
	VerbsRetransmitTimeout           time.Duration // 0 for auto
	VerbsPaging                      bool
	VerbsStrictOrder                 bool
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
		"The entry of each port's table of addresses (GIDs) that verbs uses. On RoCE, auto prefers the first IPv4 address.",
		func(v *Values, text string) (err error) {
			v.VerbsGIDIndex, err = parseAutoByte(text)
			return err
		},
	},
	{
		"verbs_pkey", "auto, or 0x1 to 0xffff", "auto",
		"The partition that verbs uses on InfiniBand. auto takes a port's first key with full membership, or else its first key.",
		func(v *Values, text string) error {
			if text == "auto" {
				return nil
			}
			key, err := strconv.ParseUint(text, 0, 16)
			v.VerbsPartition = uint16(key) & 0x7fff
			if err != nil || v.VerbsPartition == 0 {
				return errors.New("not auto or a partition key, such as 0x7fff or 0x8001")
			}
			return nil
		},
	},
	{
		"verbs_service_level", "0 to 15", "0",
		"The service level of verbs on InfiniBand. On RoCE its low three bits are the VLAN priority.",
		func(v *Values, text string) error {
			level, err := strconv.ParseUint(text, 10, 4)
			if err != nil {
				return errors.New("not a number from 0 to 15")
			}
			v.VerbsServiceLevel = uint8(level)
			return nil
		},
	},
	{
		"verbs_traffic_class", "auto, or 0 to 255", "auto",
		"The traffic class of verbs, which on RoCE is four times the DSCP plus the ECN bits. auto is 106 on RoCE and 0 on InfiniBand.",
		func(v *Values, text string) (err error) {
			v.VerbsTrafficClass, err = parseAutoByte(text)
			return err
		},
	},
	{
		"verbs_retransmit_timeout", "auto, or 8us to 2h", "auto",
		"How long a device waits for an acknowledgement, rounded up to 4.096 µs times a power of two. auto is between 67 ms and 1.07 s, depending on peer_timeout.",
		func(v *Values, text string) (err error) {
			if text == "auto" {
				return nil
			}
			v.VerbsRetransmitTimeout, err = ParseDuration(text)
			if err != nil || v.VerbsRetransmitTimeout < 8*time.Microsecond || v.VerbsRetransmitTimeout > 2*time.Hour {
				return errors.New("not auto or a duration from 8us to 2h, such as 500ms")
			}
			return nil
		},
	},
	{
		"verbs_on_demand_paging", "auto, off", "auto",
		"Whether verbs uses memory without locking it, if the device supports that.",
		func(v *Values, text string) (err error) {
			v.VerbsPaging, err = parseSwitch(text, "auto")
			return err
		},
	},
	{
		"verbs_relaxed_ordering", "auto, off", "auto",
		"Whether verbs lets a device reorder its writes to memory. Writes to a window are never reordered.",
		func(v *Values, text string) error {
			relaxed, err := parseSwitch(text, "auto")
			v.VerbsStrictOrder = !relaxed
			return err
		},
	},
}

// parseAutoByte returns nil for auto.
func parseAutoByte(text string) (*uint8, error) {
	if text == "auto" {
		return nil, nil
	}
	n, err := strconv.ParseUint(text, 10, 8)
	if err != nil {
		return nil, errors.New("not auto or a number from 0 to 255")
	}
	return new(uint8(n)), nil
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
