package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

func TestAllPairsTimesEachLinkOnce(t *testing.T) {
	for hosts, flags := range map[int]string{2: "-t 1ns", 3: "-i 2 -x 0 -c", 4: "-i 2 -x 1"} {
		links := map[string]int{}
		for _, r := range records(t, 2*hosts, "all_pairs -sizes 0,200K "+flags, mpi.WithLayout(hosts, 1), checked) {
			require.NotEqual(t, r["from"], r["to"])
			require.Equal(t, r["from"]+":1 "+r["to"]+":1", r["hosts"])
			links[r["from"]+" "+r["to"]+" "+r["bytes"]]++
		}
		require.Len(t, links, 2*hosts*(hosts-1))
		for link, count := range links {
			require.Equal(t, 1, count, link)
		}
	}
}

func TestAllPairsFindsNothingInAHealthyCluster(t *testing.T) {
	const nothing = `\d\n# At 10000 bytes, no link takes more than 1.5 times the usual `
	even := mpisim.Platform{Latency: 10 * time.Microsecond, Bandwidth: 1e9}
	congested, levels := even, even
	congested.HostsPerSwitch, congested.UplinkBandwidth = 4, 1e9
	levels.HostsPerSwitch, levels.UplinkLatency = 4, 20*time.Microsecond
	for want, p := range map[string]mpisim.Platform{
		nothing + `30\.\d\d us.\n$`:  even,
		nothing + `3\d\.\d\d us.\n$`: congested,
		nothing + `70\.\d\d us.\n# .* the fastest links take 30\.\d\d us, .* several levels.\n$`: levels,
	} {
		var out strings.Builder
		run := mustCommand(t, "all_pairs -sizes 10000 -i 3 -x 1").run
		_, err := mpisim.Run(t.Context(), mpisim.Config{Ranks: 12, Platform: p}, run, mpi.WithStdout(&out))
		require.NoError(t, err)
		require.Regexp(t, want, out.String())
	}
}

func TestAllPairsFindsWrongData(t *testing.T) {
	for _, flags := range []string{"", " -c"} {
		o := mustParse(t, "all_pairs -sizes 8 -i 2"+flags)
		require.ErrorIs(t, mpi.Run(t.Context(), 2, func(world *mpi.Comm) error {
			j := o.alone(world)
			if j.rank == 1 {
				return j.reply(j.message(8, 0, 0))
			}
			_, err := j.timeLink(j.message(8, 0, 1), 1) // the block of another position
			return err
		}), errWrongData)
	}
}

func TestDiagnosis(t *testing.T) {
	const threefold = ": 3.00 us, or 3.0 times the usual 1.00 us"
	for name, c := range map[string]struct {
		rows string // the times from each host
		want []string
	}{
		"nothing":      {".11 1.1 11.", []string{"no link takes more than 1.5 times the usual 1.00 us"}},
		"two hosts":    {".3 1.", []string{"the link from a to b is slow" + threefold}},
		"one of three": {".13 1.3 33.", []string{"host c is slow to send and to receive" + threefold}},
		"a sender":     {".111 3.33 11.1 111.", []string{"host b is slow to send" + threefold}},
		"a receiver":   {".113 1.13 11.3 111.", []string{"host d is slow to receive" + threefold}},
		"half of them": {".133 1.33 33.3 333.", []string{
			"host c is slow to send and to receive" + threefold, "host d is slow to send and to receive" + threefold,
		}},
		"a link": {".311 9.11 11.1 111.", []string{
			"the link from b to a is slow: 9.00 us, or 9.0 times the usual 1.00 us", "the link from a to b is slow" + threefold,
		}},
		"a host and a link": {".3113 1.113 11.13 111.3 3333.", []string{
			"host e is slow to send and to receive" + threefold, "the link from a to b is slow" + threefold,
		}},
	} {
		m := matrix{hosts: len(strings.Fields(c.rows))}
		for _, digit := range strings.NewReplacer(" ", "", ".", "0").Replace(c.rows) {
			m.times, m.alone = append(m.times, float64(digit-'0')), append(m.alone, true)
		}
		labels, d := strings.Split("abcde", ""), diagnose(m)
		require.Equal(t, c.want, d.sentences(labels), name)
		if name == "a host and a link" {
			require.Equal(t, []string{"link", "", "host e", "host e"},
				[]string{d.blame(link{0, 1}, labels), d.blame(link{1, 0}, labels), d.blame(link{4, 0}, labels), d.blame(link{0, 4}, labels)})
		}
	}
}

func TestManySlowLinksAreCounted(t *testing.T) {
	const hosts = 30
	m, labels := matrix{hosts, make([]float64, hosts*hosts), make([]bool, hosts*hosts)}, make([]string, hosts)
	for l := range m.links(nil) {
		m.times[m.index(l)], m.alone[m.index(l)], labels[l.From] = 1, l.From >= 3, fmt.Sprint(l.From)
		if l.To == (l.From+1)%hosts {
			m.times[m.index(l)] = 2
		}
	}
	require.Equal(t, []string{"7 more hosts or links are slow", "3 links were slow beside other pairs, and were too many to time alone"},
		diagnose(m).sentences(labels)[maxNamed:])
}
