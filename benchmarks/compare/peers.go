package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/mpigo/mpigo/benchmarks/internal/subprocess"
)

// A peer is another MPI, and how to recognise it.
type peer struct {
	name    string
	suffix  string         // of its commands on Debian, where several may be installed
	version *regexp.Regexp // finds the version in what its launcher says to --version
	tunings []tuning       // the plain one first, and again among the one-sided ones
}

var (
	openMPI = &peer{"Open MPI", ".openmpi", regexp.MustCompile(`\((?:Open MPI|OpenRTE)\) (\S+)`), openMPITunings}
	mpich   = &peer{"MPICH", ".mpich", regexp.MustCompile(`HYDRA build details:\s+Version:\s+(\S+)`), mpichTunings}
)

const howToInstall = `conda-forge has both peers:
  micromamba create -y -p "$HOME/openmpi" -c conda-forge openmpi=5
  micromamba create -y -p "$HOME/mpich" -c conda-forge mpich=5
  go run ./benchmarks/compare -openmpi "$HOME/openmpi" -mpich "$HOME/mpich"
Debian's may be older, and need no flags:
  apt-get install openmpi-bin libopenmpi-dev mpich libmpich-dev
Either way the twin is built with gcc.`

// An installation is a peer on this machine.
type installation struct {
	*peer
	release, launcher, compiler string
}

func (s settings) findPeers(ctx context.Context) ([]installation, error) {
	if s.baseline != "" {
		return nil, nil
	}
	var found []installation
	onPath := s.openMPI == "" && s.mpich == ""
	for _, wanted := range []struct {
		*peer
		prefix string
	}{{openMPI, s.openMPI}, {mpich, s.mpich}} {
		dirs := []string{filepath.Join(wanted.prefix, "bin")}
		if onPath {
			dirs = filepath.SplitList(os.Getenv("PATH"))
		} else if wanted.prefix == "" {
			continue
		}
		in, ok := wanted.find(ctx, dirs)
		switch {
		case ok:
			found = append(found, in)
			fmt.Fprintf(os.Stderr, "%s %s is %s\n", in.name, in.release, in.launcher)
		case !onPath:
			return nil, fmt.Errorf("%s has no launcher and mpicc of %s. %s", dirs[0], wanted.name, howToInstall)
		default:
			fmt.Fprintf(os.Stderr, "%s is not on PATH\n", wanted.name)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("there is no MPI to compare with. %s", howToInstall)
	}
	if onPath && len(found) == 1 {
		fmt.Fprintln(os.Stderr, "Going on with one peer.", howToInstall)
	}
	return found, nil
}

// find tries the suffixed names first, because Debian's plain mpirun and mpicc may lead to different peers.
func (p *peer) find(ctx context.Context, dirs []string) (installation, bool) {
	for _, dir := range dirs {
		dir, err := filepath.Abs(dir)
		if err != nil {
			continue
		}
		for _, suffix := range []string{p.suffix, ""} {
			compiler, err := exec.LookPath(filepath.Join(dir, "mpicc"+suffix))
			if err != nil {
				continue
			}
			for _, name := range []string{"mpirun", "mpiexec"} {
				launcher := filepath.Join(dir, name+suffix)
				said, _ := subprocess.Output(ctx, nil, launcher, "--version") // one that is absent or fails says nothing
				if match := p.version.FindStringSubmatch(said); match != nil {
					return installation{p, match[1], launcher, compiler}, true
				}
			}
		}
	}
	return installation{}, false
}
