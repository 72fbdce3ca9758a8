package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/benchmarks/internal/subprocess"
)

const module = "github.com/mpigo/mpigo"

// A system is an MPI at some settings, with the benchmarks built for it.
type system struct {
	name, launcher string
	version        string // a peer's release, or the commit of a checkout
	program        string
	cg             string // only mpigo has it
	usage          string // of mpigo's program, which names its tests
	tuning         tuning
}

const (
	ourName      = "mpigo"
	baselineName = "baseline" // another checkout of ours
	byHandName   = "by hand"  // ours, with -packed
)

func (s *system) isMpigo() bool {
	return s.name == ourName || s.name == baselineName || s.name == byHandName
}

// isPeerIn reports whether our time for j is divided by that of s.
func (s *system) isPeerIn(j job) bool {
	switch {
	case j.byHand || s.name == byHandName:
		return j.byHand && s.name == byHandName
	case j.test == cgTest:
		return s.isMpigo()
	case s.name == baselineName && j.test != launchTest: // an older checkout has fewer tests
		return regexp.MustCompile(`\b` + j.test + `\b`).MatchString(s.usage)
	case s.isMpigo():
		return true
	case j.delivered && s.tuning.earlyFlush, slices.Contains(s.tuning.crashesIn, j.test):
		return false
	}
	return s.tuning.oneSided == j.isOneSided()
}

// takes returns the way in which s runs a row of ours.
func (s *system) takes(w way) way {
	if s.isMpigo() {
		return w
	}
	return w.ofPeers()
}

// flags returns the launcher's flags, or false if s cannot run in that way.
func (s *system) flags(w way, ranks int) ([]string, bool) {
	if w == goroutines {
		return nil, true
	}
	transport, placement := s.tuning.shm, s.tuning.enoughCores
	switch w {
	case tcp:
		transport = s.tuning.tcp
	case ofi:
		transport = s.tuning.ofi
	}
	if ranks > runtime.NumCPU() {
		placement = s.tuning.oversubscribed
	}
	return strings.Fields(transport + " " + placement), transport != ""
}

// build compiles the programs of the module at root into dir. Our system comes first.
func (s settings) build(ctx context.Context, root, dir string, peers []installation) ([]*system, error) {
	ours, err := s.buildMpigo(ctx, ourName, root, dir)
	if err != nil {
		return nil, err
	}
	if s.baseline != "" {
		baseline, err := s.buildMpigo(ctx, baselineName, s.baseline, dir)
		return []*system{ours, baseline}, err
	}
	sources, err := filepath.Glob(filepath.Join(root, "benchmarks", "twin", "*.c"))
	if err != nil {
		return nil, err
	}
	var preload string
	if s.ofi {
		if preload, err = libfabricOf(ctx, ours.program); err != nil {
			return nil, err
		}
	}
	byHand := *ours
	byHand.name = byHandName
	systems := []*system{ours, &byHand}
	for _, p := range peers {
		// conda-forge's mpicc names a compiler that its package does not bring.
		twin, lib := filepath.Join(dir, "twin"+p.suffix), filepath.Join(p.compiler, "..", "..", "lib")
		command := slices.Concat([]string{p.compiler, "-O2", "-Wall", "-Wextra", "-o", twin, "-Wl,-rpath," + lib}, sources)
		if _, err := subprocess.Output(ctx, []string{"OMPI_CC=gcc", "MPICH_CC=gcc"}, command...); err != nil {
			return nil, err
		}
		for _, t := range p.tunings {
			if t.ofi != "" {
				t.ofi += " -genv LD_PRELOAD " + preload
			}
			if t.name == "" || !s.brief {
				systems = append(systems, &system{name: p.name, version: p.release, launcher: p.launcher, program: twin, tuning: t})
			}
		}
	}
	return systems, nil
}

// libfabricOf returns the library that a program loads. MPICH is given the same, as a provider changes much between releases.
func libfabricOf(ctx context.Context, program string) (string, error) {
	libraries, err := subprocess.Output(ctx, nil, "ldd", program)
	if err != nil {
		return "", err
	}
	match := regexp.MustCompile(`libfabric\S* => (\S+)`).FindStringSubmatch(libraries)
	if match == nil {
		return "", errors.New("-ofi needs cgo and libfabric; on Debian, apt-get install gcc libfabric-dev")
	}
	fmt.Fprintln(os.Stderr, "libfabric is", match[1])
	return match[1], nil
}

// buildMpigo compiles the checkout at root into a directory of its own under dir.
func (s settings) buildMpigo(ctx context.Context, name, root, dir string) (*system, error) {
	dir = filepath.Join(dir, name) + string(filepath.Separator) // the separator makes go build create it
	build := []string{"go", "build", "-C", root, "-ldflags=-w", "-o", dir}
	if s.ofi {
		build = append(build, "-tags=ofi")
	}
	build = append(build, "./cmd/mpirun-go", "./benchmarks/mpibench")
	if slices.ContainsFunc(s.rows(), func(r row) bool { return r.test == cgTest }) {
		build = append(build, "./benchmarks/cg")
	}
	_, err := subprocess.Output(ctx, nil, build...)
	if err != nil {
		return nil, err
	}
	usage, err := subprocess.Output(ctx, nil, dir+"mpibench", "-h")
	return &system{
		name: name, version: commitOf(ctx, root), launcher: dir + "mpirun-go", program: dir + "mpibench", cg: dir + "cg",
		usage: usage, tuning: ourTuning,
	}, err
}

// commitOf asks Git, because go build does not stamp the programs of a linked worktree.
func commitOf(ctx context.Context, root string) string {
	// Without --git-dir, Git would describe any repository that lies above root.
	commit, err := subprocess.Output(ctx, nil, "git", "-C", root, "--git-dir=.git", "describe", "--tags", "--always", "--dirty")
	if err != nil {
		return unknown
	}
	return commit
}
