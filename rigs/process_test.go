//go:build rigs

package rigs

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/logs"
	"github.com/mpigo/mpigo/internal/params"
	"github.com/mpigo/mpigo/runtime"
)

// A plan tells one process of a job of two, with a rank each, what to do.
type plan struct {
	Dir        string // shared by the job
	Process    int
	Node, Host string // where it runs, and where it says it does
	Body       string
	Params     map[string]string
}

func runProcess(text string) error {
	b := new(files)
	if err := json.Unmarshal([]byte(text), &b.plan); err != nil {
		return err
	}
	b.failed, b.fail = context.WithCancelCause(context.Background())
	var settings []params.Setting
	if b.Body == "wait" { // it is a deadlock, whose report the tests do not expect
		settings = append(settings, params.Setting{Name: "deadlock", Value: "off", Origin: "the body"})
	}
	for name, value := range b.Params {
		settings = append(settings, params.Setting{Name: name, Value: value, Origin: "the plan"})
	}
	values, err := params.Resolve(settings)
	if err != nil {
		return err
	}
	return runtime.Run(context.Background(), []bootstrap.Bootstrap{b}, runtime.Config{Params: values, Logger: logs.Stderr}, bodies[b.Body])
}

// files is a bootstrap through a shared directory. It passes on no failure, so a
// process learns of the other's only from its transports.
type files struct {
	plan
	failed    context.Context
	fail      context.CancelCauseFunc
	exchanges int
}

func (f *files) Identity() bootstrap.Identity {
	return bootstrap.Identity{
		Job: f.Dir, Secret: []byte("the secret of " + f.Dir), Host: f.Host,
		Process: f.Process, Processes: 2, Size: 2, Ranks: []int{f.Process}, EnoughCores: true,
	}
}

func (*files) Notify(func(error))   {}
func (*files) Stdout(int) io.Writer { return nil }
func (f *files) Fail(cause error)   { f.fail(cause) }

func (f *files) Exchange(ctx context.Context, card []byte) ([][]byte, error) {
	f.exchanges++
	return f.trade(ctx, fmt.Sprint("card", f.exchanges, "-"), card)
}

func (f *files) Finish() error {
	if f.failed.Err() != nil {
		return context.Cause(f.failed)
	}
	_, err := f.trade(f.failed, "finished", nil)
	return err
}

// trade publishes data and waits for the other process's. What that has published
// before it made ctx end still counts.
func (f *files) trade(ctx context.Context, name string, data []byte) ([][]byte, error) {
	path := func(process int) string { return filepath.Join(f.Dir, fmt.Sprint(name, process)) }
	own := path(f.Process)
	if err := os.WriteFile(own+".part", data, 0o600); err != nil {
		return nil, err
	}
	if err := os.Rename(own+".part", own); err != nil {
		return nil, err
	}
	for all := [][]byte{data, data}; ; time.Sleep(5 * time.Millisecond) {
		cause := context.Cause(ctx)
		var err error
		if all[1-f.Process], err = os.ReadFile(path(1 - f.Process)); !os.IsNotExist(err) {
			return all, err
		}
		if cause != nil {
			return nil, cause
		}
	}
}
