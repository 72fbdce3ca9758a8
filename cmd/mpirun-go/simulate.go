package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/mpigo/mpigo/internal/oob"
	"github.com/mpigo/mpigo/internal/platform"
)

// needsHosts reports whether the row is about real hosts and processes, of which a simulated job has one.
func (f *flag) needsHosts() bool {
	same := func(other flag) bool {
		return slices.Equal(f.names, other.names) && slices.Equal(f.variables, other.variables) && slices.Equal(f.mca, other.mca)
	}
	return f.treatment != ignored && (slices.ContainsFunc(placementFlags, same) || slices.ContainsFunc(remoteFlags, same))
}

func setPlatform(o *options, v []string) error {
	if o.job.Simulation != nil {
		return errors.New("the platform is given already")
	}
	p, err := readPlatform(v[0])
	o.job.Simulation = &oob.Simulation{Platform: p.String()}
	return err
}

// readPlatform takes a file, whose name may have an equals sign, or else a list of settings.
func readPlatform(text string) (platform.Platform, error) {
	_, err := os.Stat(text)
	switch {
	case err == nil:
		return platform.ReadFile(text)
	case strings.Contains(text, "="):
		return platform.ParseList(text)
	}
	return platform.Platform{}, fmt.Errorf("%q: %w; PLATFORM is a file, or a list such as latency=10us,bandwidth=1GB/s", text, errors.Unwrap(err))
}

func setSeed(o *options, v []string) error {
	seed, err := strconv.ParseUint(v[0], 10, 64)
	if err != nil {
		return fmt.Errorf("%q is not a number from 0 to %d", v[0], uint64(math.MaxUint64))
	}
	o.seed = &seed
	return nil
}

// completeSimulation checks the other flags against --simulate.
func (o *options) completeSimulation() error {
	simulation := o.job.Simulation
	placing := slices.IndexFunc(o.given, func(g givenFlag) bool { return g.needsHosts() })
	switch {
	case simulation == nil && o.seed != nil:
		return errors.New("--seed needs --simulate")
	case simulation == nil:
		return nil
	case placing >= 0:
		return fmt.Errorf("%s does not go with --simulate, which runs one process on this host; "+
			"the platform's ranks_per_host places the simulated ranks", o.given[placing].typed)
	case len(o.job.Programs) > 1:
		return fmt.Errorf("%q does not go with --simulate, which runs all ranks in one program", separator)
	case o.program().Ranks == 0:
		return errors.New("--simulate needs -n RANKS, as a platform has any number of hosts")
	case o.program().Ranks > platform.MaxRanks:
		return fmt.Errorf("--simulate takes at most %d ranks, not %d", platform.MaxRanks, o.program().Ranks)
	case o.seed != nil:
		simulation.Seed = *o.seed
	}
	return nil
}
