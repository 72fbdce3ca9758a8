package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

const module = "github.com/mpigo/mpigo"

// A system is an MPI at its best settings, with the benchmark built for it.
type system struct {
	name      string
	launcher  string
	flags     map[way]string
	program   string
	needsCore bool // for each rank; otherwise a run takes minutes
}

const (
	ourProcesses = "--ranks-per-process 1 --bind-to core "
	openMPIBase  = "--allow-run-as-root --oversubscribe --mca pml ob1 "
	openMPIShm   = openMPIBase + "--mca btl self,sm"
	mpichShm     = "-bind-to core -genv UCX_TLS sm,self"
)

var (
	ourFlags     = map[way]string{shm: ourProcesses + "--mca transports shm", tcp: ourProcesses + "--mca transports tcp"}
	openMPIFlags = map[way]string{
		goroutines: openMPIShm, shm: openMPIShm, tcp: openMPIBase + "--mca btl self,tcp --mca btl_tcp_if_include lo",
	}
	mpichFlags = map[way]string{
		goroutines: mpichShm, shm: mpichShm,
		tcp: "-bind-to core -genv MPIR_CVAR_NOLOCAL 1 -genv UCX_TLS tcp,self -genv UCX_NET_DEVICES lo",
	}
)

func build(ctx context.Context, dir, openMPI, mpich string) ([]*system, error) {
	_, err := output(ctx, nil, "go", "build", "-o", dir, module+"/cmd/mpirun-go", module+"/benchmarks/mpibench")
	if err != nil {
		return nil, err
	}
	root, err := output(ctx, nil, "go", "list", "-m", "-f", "{{.Dir}}", module)
	if err != nil {
		return nil, err
	}
	systems := []*system{{"mpigo", filepath.Join(dir, "mpirun-go"), ourFlags, filepath.Join(dir, "mpibench"), false}}
	for _, peer := range []struct {
		prefix string
		system
	}{
		{openMPI, system{name: "Open MPI", launcher: filepath.Join(openMPI, "bin", "mpirun"), flags: openMPIFlags}},
		{mpich, system{name: "MPICH", launcher: filepath.Join(mpich, "bin", "mpiexec"), flags: mpichFlags, needsCore: true}},
	} {
		if peer.prefix == "" {
			continue
		}
		peer.program = filepath.Join(dir, "twin "+peer.name)
		_, err := output(ctx, []string{"OMPI_CC=gcc", "MPICH_CC=gcc"}, filepath.Join(peer.prefix, "bin", "mpicc"), "-O2",
			filepath.Join(root, "benchmarks", "twin", "twin.c"), "-o", peer.program, "-Wl,-rpath,"+filepath.Join(peer.prefix, "lib"))
		if err != nil {
			return nil, err
		}
		systems = append(systems, &peer.system)
	}
	return systems, nil
}

func (s *system) takes(c cell) bool { return !s.needsCore || c.ranks <= runtime.NumCPU() }

// measure runs a cell once and returns microseconds.
func (s *system) measure(ctx context.Context, c cell) (float64, error) {
	start := time.Now()
	report, err := output(ctx, nil, slices.Concat([]string{s.launcher}, strings.Fields(s.flags[c.way]), []string{
		"-n", strconv.Itoa(c.ranks), s.program, c.test, strconv.Itoa(c.size), strconv.Itoa(c.iterations),
	})...)
	elapsed := time.Since(start)
	if err != nil {
		return 0, err
	}
	var micros float64
	if _, err := fmt.Sscanf(report, fmt.Sprintf("%s %d ranks %d bytes %%f us", c.test, c.ranks, c.size), &micros); err != nil {
		return 0, fmt.Errorf("%s printed %q: %w", s.name, report, err)
	}
	if c.iterations == launch {
		return elapsed.Seconds() * 1e6, nil
	}
	return micros, nil
}

func output(ctx context.Context, env []string, command ...string) (string, error) {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", strings.Join(command, " "), err)
	}
	return strings.TrimSpace(string(out)), nil
}
