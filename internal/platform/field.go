package platform

import (
	"errors"
	"fmt"
	"strconv"
	"time"
)

// A field is one field of a Platform.
type field struct {
	name   string // in Go
	key    string // in a file
	value  value
	uplink bool // it has a meaning only with HostsPerSwitch
}

func (p *Platform) fields() []field {
	return []field{
		{"RanksPerHost", "ranks_per_host", (*count)(&p.RanksPerHost), false},
		{"Latency", "latency", (*delay)(&p.Latency), false},
		{"Bandwidth", "bandwidth", (*bandwidth)(&p.Bandwidth), false},
		{"MemoryLatency", "memory_latency", (*delay)(&p.MemoryLatency), false},
		{"MemoryBandwidth", "memory_bandwidth", (*bandwidth)(&p.MemoryBandwidth), false},
		{"HostsPerSwitch", "hosts_per_switch", (*count)(&p.HostsPerSwitch), false},
		{"UplinkLatency", "uplink_latency", (*delay)(&p.UplinkLatency), true},
		{"UplinkBandwidth", "uplink_bandwidth", (*bandwidth)(&p.UplinkBandwidth), true},
		{"Jitter", "jitter", (*delay)(&p.Jitter), false},
		{"Overhead", "overhead", (*delay)(&p.Overhead), false},
	}
}

// A value points to a field of one of the three kinds below.
type value interface {
	fmt.Stringer
	isZero() bool
	// check says why the value is out of range.
	check() error
}

var errNegative = errors.New("it cannot be negative")

type count int

func (c *count) String() string { return strconv.Itoa(int(*c)) }
func (c *count) isZero() bool   { return *c == 0 }

func (c *count) check() error {
	if *c < 0 {
		return errNegative
	}
	return nil
}

type delay time.Duration

func (d *delay) String() string { return time.Duration(*d).String() }
func (d *delay) isZero() bool   { return *d == 0 }

func (d *delay) check() error {
	switch {
	case *d < 0:
		return errNegative
	case time.Duration(*d) > MaxDelay:
		return errors.New("the limit is 24h")
	}
	return nil
}

type bandwidth float64

func (b *bandwidth) String() string { return strconv.FormatFloat(float64(*b), 'g', -1, 64) + "B/s" }
func (b *bandwidth) isZero() bool   { return *b == 0 }

func (b *bandwidth) check() error {
	if *b == 0 || *b >= MinBandwidth && *b <= MaxBandwidth {
		return nil
	}
	return errors.New("it must be from 1B/s to 1PB/s, or 0 for unlimited")
}
