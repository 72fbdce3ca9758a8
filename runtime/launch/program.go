// Package launch starts the processes of a job and sees them to their end.
//
// The package is part of the engine and carries no promise of compatibility.
package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// The exit statuses that the launcher gives of its own accord.
const (
	StatusFailed        = 1
	StatusUsage         = 2
	StatusNotExecutable = 126
	StatusMissing       = 127
	statusSignal        = 128 // plus the signal's number
)

// An Error ends the launcher with a status.
type Error struct {
	Status int
	Err    error // nil if the cause has been printed already
}

func (e *Error) Error() string { return fmt.Sprint(e.Err) }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// A Builder turns what the user named into an executable.
type Builder struct {
	Diagnostics io.Writer // takes the compiler's messages

	dir string // holds what has been built
}

// Resolve returns the executable for name, which is a package directory or a
// .go file to build, a path, or a program on PATH or in the working directory.
func (b *Builder) Resolve(ctx context.Context, name string) (string, error) {
	info, statErr := os.Stat(name)
	source := statErr == nil && (info.IsDir() || strings.HasSuffix(name, ".go"))
	path, err := exec.LookPath(name)
	if errors.Is(err, exec.ErrNotFound) && statErr == nil && !source {
		path, err = exec.LookPath("." + string(filepath.Separator) + name)
	}
	switch {
	case source && (err != nil || !info.IsDir()):
		return b.build(ctx, name, info.IsDir())
	case err == nil || errors.Is(err, exec.ErrDot):
		return filepath.Abs(path)
	case errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist):
		return "", &Error{StatusMissing, fmt.Errorf("%s: no such program, package directory or .go file", name)}
	}
	return "", &Error{StatusNotExecutable, fmt.Errorf("%s cannot be run: %w", name, errors.Unwrap(err))}
}

// build runs the go command in the source's directory, which selects its module.
func (b *Builder) build(ctx context.Context, name string, isDir bool) (string, error) {
	source, err := filepath.Abs(name)
	if err == nil && b.dir == "" {
		b.dir, err = os.MkdirTemp("", "mpirun-go-")
	}
	var out string
	if err == nil {
		out, err = os.MkdirTemp(b.dir, "")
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
	cmd := exec.CommandContext(ctx, "go", "build", "-buildmode=exe", "-o", out, target)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, b.Diagnostics, b.Diagnostics
	switch err := cmd.Run(); {
	case errors.Is(err, exec.ErrNotFound):
		return "", &Error{StatusMissing, fmt.Errorf("cannot build %s: the go command is not on PATH", name)}
	case err != nil:
		return "", fmt.Errorf("cannot build %s: %w", name, err)
	}
	return out, nil
}

// Close removes what has been built.
func (b *Builder) Close() error { return os.RemoveAll(b.dir) }
