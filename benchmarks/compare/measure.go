package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mpigo/mpigo/benchmarks/internal/subprocess"
)

// A reading is the figures of one run.
type reading map[metric]float64

// A cell names one figure of one runner.
type cell struct {
	job
	size   int
	metric metric
	runner runner
}

// A pairing is a cell of ours and the peer that it is divided by.
type pairing struct {
	cell
	peer *system
}

// samples holds every run's figures, and a ratio of adjacent runs for each pairing and round.
type samples struct {
	values map[cell][]float64
	ratios map[pairing][]float64
}

func newSamples() samples { return samples{map[cell][]float64{}, map[pairing][]float64{}} }

// add records one round of h, from its runs in order. A run that was left out has no reading.
func (m samples) add(h *heat, runs []runner, readings []reading) {
	for i, r := range runs {
		for metric, value := range readings[i] {
			c := cell{h.job, h.size, metric, r}
			m.values[c] = append(m.values[c], value)
			if metric == overlap || !slices.Contains(h.ours, r) {
				continue
			}
			for _, next := range []int{i - 1, i + 1} {
				if next >= 0 && next < len(runs) && readings[next][metric] > 0 && slices.Contains(h.peers, runs[next]) {
					p := pairing{c, runs[next].system}
					m.ratios[p] = append(m.ratios[p], value/readings[next][metric])
				}
			}
		}
	}
}

// A measurement is the state of all rounds.
type measurement struct {
	settings
	samples
	progress *progress
	lacking  map[*system]bool // the named tunings that have failed
}

// measure returns what it has even if it fails. It spreads the rounds over several
// launches, because each launch has its own luck, such as its memory layout.
func (s settings) measure(ctx context.Context, sessions []session) (samples, error) {
	launches := min(s.launches, s.rounds)
	m := measurement{s, newSamples(), newProgress(os.Stderr, launches, len(sessions)), map[*system]bool{}}
	defer m.progress.clear()
	for launch := range launches {
		for _, heats := range sessions {
			m.progress.starting(heats[0].ours[0].String())
			if err := m.runSession(ctx, heats, heats.rounds(launch, launches, s.rounds)); err != nil {
				return m.samples, err
			}
		}
	}
	return m.samples, nil
}

func (m measurement) runSession(ctx context.Context, heats session, rounds []int) (err error) {
	if len(rounds) == 0 {
		return nil
	}
	servers, err := m.startServers(ctx, heats)
	defer func() {
		stopErr := m.forAll(ctx, slices.Collect(maps.Keys(servers)), func(r runner) error { return servers[r].stop() })
		err = cmp.Or(err, stopErr)
	}()
	if err != nil {
		return err
	}
	for _, round := range rounds {
		for _, h := range heats {
			if err := m.runHeat(ctx, h, round, servers); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m measurement) runHeat(ctx context.Context, h *heat, round int, servers map[runner]*server) error {
	// A server's first run of a job also times the opening of connections and the growth of pools.
	cold := slices.DeleteFunc(slices.Concat(h.ours, h.peers), func(r runner) bool {
		return m.brief || servers[r] == nil || servers[r].warm[h.job]
	})
	if _, err := m.runEach(ctx, h, cold, servers); err != nil {
		return err
	}
	runs := h.order(round)
	readings, err := m.runEach(ctx, h, runs, servers)
	if err == nil {
		m.add(h, runs, readings)
	}
	return err
}

// startServers returns those that have started even if it fails.
func (m measurement) startServers(ctx context.Context, heats session) (map[runner]*server, error) {
	var runners []runner
	for _, h := range heats {
		for _, r := range slices.Concat(h.ours, h.peers) {
			if !h.needsOwnLaunch() && !m.lacking[r.system] && !slices.Contains(runners, r) {
				runners = append(runners, r)
			}
		}
	}
	var mu sync.Mutex // guards servers
	servers := map[runner]*server{}
	err := m.forAll(ctx, runners, func(r runner) error {
		s, err := startServer(ctx, r, m.timeout)
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			servers[r] = s
		}
		return err
	})
	return servers, err
}

// forAll calls f for all runners at once, because launchers spend much of their time asleep.
func (m measurement) forAll(ctx context.Context, runners []runner, f func(runner) error) error {
	errs := make([]error, len(runners))
	var calls sync.WaitGroup
	for i, r := range runners {
		calls.Go(func() { errs[i] = f(r) })
	}
	calls.Wait()
	for i, r := range runners {
		if err := m.excuse(ctx, r, errs[i]); err != nil {
			return err
		}
	}
	return nil
}

// excuse drops the error of a named tuning, which is left out from then on.
func (m measurement) excuse(ctx context.Context, r runner, err error) error {
	if err == nil || m.lacking[r.system] {
		return nil
	}
	if r.system.tuning.name == "" || ctx.Err() != nil {
		return fmt.Errorf("%s: %w", r, err)
	}
	m.progress.clear()
	fmt.Fprintf(os.Stderr, "compare: going on without the tuning %q, which this build may lack: %s: %v\n", r.system.tuning.name, r, err)
	m.lacking[r.system] = true
	return nil
}

func (m measurement) runEach(ctx context.Context, h *heat, runs []runner, servers map[runner]*server) ([]reading, error) {
	readings := make([]reading, len(runs))
	for i, r := range runs {
		if m.lacking[r.system] {
			continue
		}
		var err error
		if h.needsOwnLaunch() {
			readings[i], err = m.launch(ctx, h, r)
		} else {
			readings[i], err = m.ask(h, r, servers[r])
		}
		if err := m.excuse(ctx, r, err); err != nil {
			return nil, fmt.Errorf("%s on %w", h.test, err)
		}
	}
	return readings, nil
}

func (s settings) ask(h *heat, r runner, server *server) (reading, error) {
	printed, err := server.run(s.arguments(h, r))
	if err != nil {
		return nil, err
	}
	server.warm[h.job] = true
	return read(h, printed)
}

func (s settings) launch(ctx context.Context, h *heat, r runner) (reading, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.timeout, timedOut(s.timeout))
	defer cancel()
	program := append([]string{r.system.program}, s.arguments(h, r)...)
	switch {
	case h.test == cgTest && s.brief:
		program = []string{r.system.cg, "-class", "S"}
	case h.test == cgTest:
		program = []string{r.system.cg, "-class", "A"}
	case h.test == launchTest:
		program = []string{r.system.program, "barrier", "0", "1"}
	}
	start := time.Now()
	printed, err := subprocess.Output(ctx, nil, r.command(program...)...)
	switch {
	case err != nil:
		return nil, err
	case h.test == launchTest:
		return reading{average: time.Since(start).Seconds() * 1e6}, nil
	}
	return read(h, printed)
}

func read(h *heat, printed string) (r reading, err error) {
	if h.test == cgTest {
		r, err = readCG(printed)
	} else {
		r, err = readCSV(h, printed)
	}
	if err != nil {
		return nil, fmt.Errorf("%w, in this output:\n%s", err, printed)
	}
	return r, nil
}

var cgSeconds = regexp.MustCompile(`Time in seconds\s*=\s*(\S+)`)

func readCG(printed string) (reading, error) {
	match := cgSeconds.FindStringSubmatch(printed)
	if match == nil {
		return nil, errors.New("no time")
	}
	seconds, err := strconv.ParseFloat(match[1], 64)
	return reading{average: seconds * 1e6}, err
}

// readCSV skips other lines, because UCX logs to standard output.
func readCSV(h *heat, printed string) (reading, error) {
	lines := slices.DeleteFunc(strings.Split(printed, "\n"), func(line string) bool {
		return !strings.HasPrefix(line, "test,") && !strings.HasPrefix(line, h.test+",")
	})
	records, err := csv.NewReader(strings.NewReader(strings.Join(lines, "\n"))).ReadAll()
	if err != nil {
		return nil, err
	}
	if len(records) != 2 {
		return nil, errors.New("no header and one result")
	}
	fields := map[string]string{}
	for column, name := range records[0] {
		fields[name] = records[1][column]
	}
	if fields["bytes"] != strconv.Itoa(h.size) {
		return nil, fmt.Errorf("no result for %d bytes", h.size)
	}
	r := reading{}
	for _, metric := range []metric{average, pure, overlap} {
		text := fields[string(metric)]
		if text == "" && metric != average {
			continue
		}
		if r[metric], err = strconv.ParseFloat(text, 64); err != nil {
			return nil, err
		}
	}
	return r, nil
}
