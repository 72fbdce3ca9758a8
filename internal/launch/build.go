package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/internal/params"
)

// An executable is what the launcher's host has for a Program.
type executable struct {
	path    string
	built   bool
	missing error // why there is no path, which matters only where the program is to run
}

// prepare finds or builds each program.
func (j *Job) prepare(w *workspace) ([]executable, error) {
	ctx, stop := signal.NotifyContext(context.Background(), endingSignals()...)
	defer stop()
	type request struct {
		name, tags string
	}
	known := make(map[request]executable)
	var all []executable
	for _, program := range j.Programs {
		r := request{program.Command[0], buildTags(program.Params.Transports)}
		e, found := known[r]
		if !found {
			e.path, e.missing = lookUp(r.name)
			if info, err := os.Stat(r.name); err == nil && isSource(info, e.missing == nil) {
				e.path, err = build(ctx, w, r.name, info.IsDir(), r.tags)
				if err != nil {
					return nil, err
				}
				e.built, e.missing = true, nil
			}
		}
		known[r], all = e, append(all, e)
	}
	return all, nil
}

// buildTags returns those of the transports that are asked for and need a C library, with commas between them.
func buildTags(selection params.Selection) string {
	return strings.Join(slices.DeleteFunc([]string{"verbs", "ofi", "udapl"}, func(name string) bool { return !selection.Demands(name) }), ",")
}

// isSource lets a program on PATH win over a directory of the same name.
func isSource(info os.FileInfo, isProgram bool) bool {
	if info.IsDir() {
		return !isProgram
	}
	return strings.HasSuffix(info.Name(), ".go")
}

// build runs the go command in the source's directory, which selects its module.
func build(ctx context.Context, w *workspace, name string, isDir bool, tags string) (string, error) {
	source, err := filepath.Abs(name)
	var out string
	if err == nil {
		out, err = w.newDir()
	}
	if err != nil {
		return "", fmt.Errorf("cannot build %s: %w", name, err)
	}
	out = filepath.Join(out, strings.TrimSuffix(filepath.Base(source), ".go"))
	if runtime.GOOS == "windows" {
		out += ".exe"
	}
	dir, target := source, "."
	if !isDir {
		dir, target = filepath.Dir(source), source
	}
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, "go", args...)
		cmd.Dir, cmd.Stderr = dir, os.Stderr
		cmd.Env = append(cmd.Environ(), "GOTMPDIR="+w.root) // so that a build cut short leaves nothing
		return cmd
	}
	args := []string{"build", "-buildmode=exe", "-o", out}
	if tags != "" {
		// The flag replaces the tags in GOFLAGS, so it has to repeat them.
		var all []byte
		all, err = command("list", "-f", "{{range context.BuildTags}}{{.}},{{end}}"+tags, "unsafe").Output()
		args = append(args, "-tags="+strings.TrimSpace(string(all)))
	}
	if err == nil {
		cmd := command(append(args, target)...)
		cmd.Stdout = os.Stderr
		err = cmd.Run()
	}
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", &Error{statusMissing, fmt.Errorf("cannot build %s: the go command is not on PATH", name)}
	case err != nil:
		return "", fmt.Errorf("cannot build %s: go build, in %s: %w", name, dir, err)
	}
	return out, nil
}
