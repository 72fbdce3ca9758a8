package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/mpigo/mpigo/benchmarks/internal/subprocess"
)

const module = "github.com/mpigo/mpigo"

// A system is a way to write the array.
type system struct {
	name    string
	ranks   int
	isPeer  bool
	tunings []tuning
}

// A tuning is a system's command, with one choice of its settings.
type tuning struct {
	name          string
	before, after []string // the task's arguments
}

// peerRanks is the number of ranks on which the peers are compared.
const peerRanks = 8

// build compiles the programs into dir. The sequential write comes first.
func (s settings) build(ctx context.Context, dir string) ([]system, error) {
	if _, err := subprocess.Output(ctx, nil, "go", "build", "-o", dir, module+"/cmd/mpirun-go", module+"/benchmarks/checkpoint"); err != nil {
		return nil, err
	}
	ours := func(name string, ranks, perProcess int, worker string) system {
		command := []string{
			filepath.Join(dir, "mpirun-go"), "-n", fmt.Sprint(ranks), "--ranks-per-process", fmt.Sprint(perProcess),
			filepath.Join(dir, "checkpoint"), worker,
		}
		return system{name: name, ranks: ranks, tunings: []tuning{{before: command}}}
	}
	systems := []system{
		ours("one sequential write", 1, 1, sequentialWorker),
		ours("mpigo, goroutines", 8, 8, blocksWorker),
		ours("mpigo, goroutines", 512, 512, blocksWorker),
		ours("mpigo, 8 processes", 8, 1, blocksWorker),
		ours("mpigo, 8 processes", 512, 64, blocksWorker),
	}
	for _, p := range []struct {
		peer
		prefix string
	}{{openMPI, s.openMPI}, {mpich, s.mpich}} {
		if p.prefix == "" {
			continue
		}
		built, err := p.build(ctx, p.prefix, dir)
		if err != nil {
			return nil, err
		}
		systems = append(systems, built)
	}
	return systems, nil
}

// A peer is another MPI. Each string is flags of its launcher.
type peer struct {
	name, shm                   string
	enoughCores, oversubscribed string
	components                  []string // that implement MPI-IO
}

var (
	openMPI = peer{
		"Open MPI", "--allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,sm",
		"--bind-to core", "--bind-to none --mca mpi_yield_when_idle 1",
		[]string{"--mca io ompio", "--mca io ompio --mca fcoll dynamic", "--mca io romio341"},
	}
	mpich = peer{
		"MPICH", "-genv UCX_TLS sm,self -genv FI_PROVIDER tcp -genv FI_TCP_IFACE lo",
		"-bind-to core", "-genv MPIR_CVAR_CH4_PROGRESS_THROTTLE 1 -genv MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT 1",
		[]string{""},
	}
)

// hints are the choices of the aggregators' number and buffers that each component tries.
var hints = []string{
	"",
	"cb_buffer_size=1048576",
	"cb_buffer_size=4194304",
	"cb_buffer_size=1048576 cb_nodes=2 cb_config_list=*:*",
	"cb_buffer_size=1048576 cb_nodes=8 cb_config_list=*:*",
	"cb_nodes=8 cb_config_list=*:*",
}

//go:embed twin/write_all.c
var twinSource []byte

func (p peer) build(ctx context.Context, prefix, dir string) (system, error) {
	s := system{name: p.name, ranks: peerRanks, isPeer: true}
	prefix, err := filepath.Abs(prefix)
	if err != nil {
		return s, err
	}
	source, twin := filepath.Join(dir, "write_all.c"), filepath.Join(dir, strings.ReplaceAll(p.name, " ", ""))
	if err := os.WriteFile(source, twinSource, 0o600); err != nil {
		return s, err
	}
	// conda-forge's mpicc names a compiler that its package does not bring.
	_, err = subprocess.Output(ctx, []string{"OMPI_CC=gcc", "MPICH_CC=gcc"},
		filepath.Join(prefix, "bin", "mpicc"), "-O2", "-Wall", "-Wextra", "-o", twin, "-Wl,-rpath,"+filepath.Join(prefix, "lib"), source)
	placement := p.enoughCores
	if peerRanks > runtime.NumCPU() {
		placement = p.oversubscribed
	}
	for _, component := range p.components {
		command := []string{filepath.Join(prefix, "bin", "mpiexec"), "-n", fmt.Sprint(peerRanks)}
		command = append(append(command, strings.Fields(p.shm+" "+placement+" "+component)...), twin)
		for _, hint := range hints {
			s.tunings = append(s.tunings, tuning{strings.TrimSpace(component + " " + hint), command, strings.Fields(hint)})
		}
	}
	return s, err
}
