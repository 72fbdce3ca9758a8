package platform

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/mpigo/mpigo/internal/fault"
)

const clusterFile = `# A cluster with two levels of switches.
ranks_per_host = 64
latency = 1.5µs   # one way
bandwidth = 100 Gbit/s

memory_latency = 200ns
memory_bandwidth = 20GiB/s
hosts_per_switch = 32
uplink_latency = 1us
uplink_bandwidth = 200GB/s
jitter = 50ns
overhead = 0.3us
`

var cluster = Platform{64, 1500, 12.5e9, 200, 20 << 30, 32, 1000, 200e9, 50, 300}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clusterFile, "\n", "\r\n"))
		require.NoError(t, err)
		return text
	}
	for name, text := range map[string]string{
		"clean":               clusterFile,
		"BOM":                 "\ufeff" + clusterFile,
		"CRLF":                strings.ReplaceAll(clusterFile, "\n", "\r\n"),
		"CR":                  strings.ReplaceAll(clusterFile, "\n", "\r"),
		"UTF-16LE":            utf16(unicode.LittleEndian),
		"UTF-16BE":            utf16(unicode.BigEndian),
		"no last newline":     strings.TrimSpace(clusterFile),
		"tabs":                strings.ReplaceAll(clusterFile, " ", "\t"),
		"non-breaking spaces": strings.ReplaceAll(clusterFile, " ", "\u00a0"),
		"no spaces":           strings.ReplaceAll(clusterFile, " ", ""),
		"indented":            strings.ReplaceAll(clusterFile, "\n", " \n  "),
		"quoted value":        strings.ReplaceAll(clusterFile, "200ns", `"200ns"`),
		"Greek mu":            strings.ReplaceAll(clusterFile, "\u00b5", "\u03bc"),
		"capital keys":        strings.ReplaceAll(clusterFile, "latency", "LATENCY"),
		"Latin-1 in comments": strings.ReplaceAll(clusterFile, "one way", "caf\xe9"),
	} {
		path := filepath.Join(t.TempDir(), "cluster")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		p, err := ReadFile(path)
		require.NoError(t, err, name)
		assert.Equal(t, cluster, p, name)
	}
}

func TestUnits(t *testing.T) {
	for text, want := range map[string]float64{
		"0": 0, "7B/s": 7, "1kB/s": 1e3, "1KB/s": 1e3, "512MiB/s": 512 << 20, "1GB/s": 1e9, "1GBps": 1e9, ".5 TB/s": 5e11,
		"100Gbit/s": 12.5e9, "100Gbps": 12.5e9, "100Gb/s": 12.5e9, "1e9B/s": 1e9, "1PB/s": 1e15,
	} {
		p, err := ParseList("bandwidth=" + text)
		require.NoError(t, err)
		assert.Equal(t, Platform{Bandwidth: want}, p, text)
	}
	for text, want := range map[string]time.Duration{
		"0": 0, "1ns": 1, "1.001us": 1001, "10 us": 10_000, "2.5ms": 2_500_000, "1e-6s": 1000, "86400s": MaxDelay,
	} {
		p, err := ParseList("latency=" + text)
		require.NoError(t, err)
		assert.Equal(t, Platform{Latency: want}, p, text)
	}
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	for line, cause := range map[string]string{
		"latancy = 1us":           `unknown key "latancy"; did you mean "latency"?`,
		"RanksPerHost = 2":        `did you mean "ranks_per_host"?`,
		"speed = 1":               "the keys are ranks_per_host, latency,",
		"latency: 1us":            `"latency: 1us" is not KEY=VALUE`,
		"jitter = 2us":            `jitter is given twice, first as "jitter = 1us"`,
		"latency = 10":            `latency is "10": the unit is missing`,
		"latency =":               "it must be a number and a unit",
		"latency = 1,5us":         "it must be a number and a unit",
		"latency = 1 5us":         "it must be a number and a unit",
		"latency = 1m":            "the unit must be ns, us, ms or s",
		"latency = -1us":          "it cannot be negative",
		"latency = 0.1ns":         "whole nanoseconds",
		"latency = 1e300s":        "the limit is 24 hours",
		"bandwidth = 1e9":         "the unit is missing",
		"bandwidth = 1GB":         "the unit must be",
		"bandwidth = 1gbps":       "the unit must be",
		"bandwidth = 1mB/s":       "the unit must be",
		"bandwidth = NaN":         "it must be a number and a unit",
		"bandwidth = 1e999B/s":    "too large",
		"bandwidth = -1GB/s":      "from 1B/s to 1PB/s",
		"bandwidth = 1bit/s":      "from 1B/s to 1PB/s",
		"ranks_per_host = 2.5":    "a whole number",
		"ranks_per_host = -2":     "it cannot be negative",
		"uplink_bandwidth = 1B/s": "uplink_bandwidth is set, but without hosts_per_switch",
	} {
		_, err := Parse("lab.conf", []byte("jitter = 1us\r\n# comment\r\n"+line+"\r\noverhead = 0"))
		require.ErrorIs(t, err, fault.ErrArg, line)
		assert.Regexp(t, `^lab\.conf:3: `, err.Error())
		assert.ErrorContains(t, err, cause)
	}
}

func TestEmptyAndEndlessFilesAreRefused(t *testing.T) {
	_, err := Parse("lab.conf", []byte("# nothing\n"))
	require.ErrorContains(t, err, "lab.conf: the file sets nothing")
	_, err = ReadFile("/dev/zero")
	require.EqualError(t, err, "/dev/zero: a platform file has at most 1 MiB")
}

func TestStringIsReadBackExactly(t *testing.T) {
	assert.Equal(t, "latency=10us,bandwidth=12.5GB/s", Platform{Latency: 10 * time.Microsecond, Bandwidth: 12.5e9}.String())
	rapid.Check(t, func(t *rapid.T) {
		delay := func() time.Duration { return time.Duration(rapid.Int64Range(0, int64(MaxDelay)).Draw(t, "delay")) }
		bandwidth := func() float64 {
			return rapid.OneOf(rapid.Just(0.0), rapid.Float64Range(MinBandwidth, MaxBandwidth)).Draw(t, "bandwidth")
		}
		count := rapid.IntMin(1)
		want := Platform{
			count.Draw(t, "ranks"), delay(), bandwidth(), delay(), bandwidth(),
			count.Draw(t, "hosts"), delay(), bandwidth(), delay(), delay(),
		}
		got, err := ParseList(want.String())
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(clusterFile))
	f.Add([]byte("latency=0"))
	f.Fuzz(func(t *testing.T, text []byte) {
		p, err := Parse("fuzz", text)
		if err != nil {
			require.ErrorIs(t, err, fault.ErrArg)
			return
		}
		require.NoError(t, p.Validate())
		again, err := ParseList(p.String())
		require.NoError(t, err)
		require.Equal(t, p, again)
	})
}
