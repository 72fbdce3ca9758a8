package platform

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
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
	// String returns a text that set reads back exactly.
	String() string
	set(text string) error
	isZero() bool
	// check says why the value is out of range.
	check() error
}

var errNegative = errors.New("it cannot be negative")

type count int

func (c *count) String() string { return strconv.Itoa(int(*c)) }
func (c *count) isZero() bool   { return *c == 0 }

func (c *count) set(text string) error {
	n, err := strconv.Atoi(text)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return errors.New("the number is too large")
	case err != nil:
		return errors.New("it must be a whole number, such as 32")
	}
	*c = count(n)
	return nil
}

func (c *count) check() error {
	if *c < 0 {
		return errNegative
	}
	return nil
}

var quantity = regexp.MustCompile(`^([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[\s\pZ]*(\pL.*)?$`)

// splitQuantity splits a text such as "1.5 GB/s". Only 0 needs no unit.
func splitQuantity(text, example string) (number float64, unit string, err error) {
	parts := quantity.FindStringSubmatch(text)
	if parts == nil {
		return 0, "", fmt.Errorf("it must be a number and a unit, such as %s", example)
	}
	if number, err = strconv.ParseFloat(parts[1], 64); err != nil {
		return 0, "", errors.New("the number is too large")
	}
	if parts[2] == "" && number != 0 {
		return 0, "", fmt.Errorf("the unit is missing, as in %s", example)
	}
	return number, parts[2], nil
}

type delay time.Duration

var delayUnits = map[string]time.Duration{
	"": 0, "ns": time.Nanosecond, "ms": time.Millisecond, "s": time.Second,
	"us": time.Microsecond, "\u00b5s": time.Microsecond, "\u03bcs": time.Microsecond, // the micro sign and the Greek mu
}

func (d *delay) isZero() bool { return *d == 0 }

func (d *delay) String() string {
	for _, unit := range []string{"s", "ms", "us"} {
		if size := delay(delayUnits[unit]); *d%size == 0 {
			return fmt.Sprint(int64(*d/size), unit)
		}
	}
	return fmt.Sprint(int64(*d), "ns")
}

func (d *delay) set(text string) error {
	number, unit, err := splitQuantity(text, "1.5us")
	if err != nil {
		return err
	}
	size, known := delayUnits[unit]
	if !known {
		return errors.New("the unit must be ns, us, ms or s")
	}
	switch ns := float64(number * float64(size)); {
	case ns < 0:
		return errNegative
	case ns > 0 && ns < 0.5:
		return errors.New("the clock counts whole nanoseconds")
	default:
		*d = delay(min(ns+0.5, float64(MaxDelay+1)))
		return nil
	}
}

func (d *delay) check() error {
	switch {
	case *d < 0:
		return errNegative
	case time.Duration(*d) > MaxDelay:
		return errors.New("the limit is 24 hours")
	}
	return nil
}

type bandwidth float64

// A bandwidth's unit is a prefix and a base. Case tells bits from bytes, so
// "gb/s" and "gbps" are refused; tc reads the latter as bytes.
var (
	bandwidthPrefixes = map[string]float64{
		"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15,
		"Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30, "Ti": 1 << 40,
	}
	bandwidthBases = map[string]float64{"B/s": 1, "Bps": 1, "bit/s": 0.125, "b/s": 0.125, "bps": 0.125}
)

func (b *bandwidth) isZero() bool { return *b == 0 }

func (b *bandwidth) String() string {
	for _, prefix := range []string{"P", "T", "G", "M", "k"} {
		size := bandwidth(bandwidthPrefixes[prefix])
		if number := *b / size; number >= 1 && number*size == *b {
			return fmt.Sprint(float64(number), prefix, "B/s")
		}
	}
	return fmt.Sprint(float64(*b), "B/s")
}

func (b *bandwidth) set(text string) error {
	number, unit, err := splitQuantity(text, "12.5GB/s or 100Gbit/s")
	if err != nil || unit == "" {
		return err
	}
	at := max(strings.IndexAny(unit, "Bb"), 0)
	size := bandwidthPrefixes[unit[:at]] * bandwidthBases[unit[at:]]
	if size == 0 {
		return errors.New("the unit must be one such as MB/s, GB/s or GiB/s for bytes, or Gbit/s or Gbps for bits")
	}
	*b = bandwidth(number * size)
	return nil
}

func (b *bandwidth) check() error {
	if *b == 0 || *b >= MinBandwidth && *b <= MaxBandwidth {
		return nil
	}
	return errors.New("it must be from 1B/s to 1PB/s, or 0 for unlimited")
}
