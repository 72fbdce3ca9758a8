// Package logs shows the library's records to people.
package logs

import (
	"context"
	"fmt"
	"log/slog"
	"os"
)

// Stderr prints each message on standard error, after the library's name.
var Stderr = slog.New(Plain(func(message string) { fmt.Fprintln(os.Stderr, "mpi:", message) }))

// Plain is a slog.Handler that prints each record's message and nothing else. The
// standard handlers would put a report of many lines on one, in quotes.
type Plain func(message string)

// Enabled implements slog.Handler.
func (Plain) Enabled(context.Context, slog.Level) bool { return true }

// Handle implements slog.Handler.
func (p Plain) Handle(_ context.Context, r slog.Record) error {
	p(r.Message)
	return nil
}

// WithAttrs implements slog.Handler.
func (p Plain) WithAttrs([]slog.Attr) slog.Handler { return p }

// WithGroup implements slog.Handler.
func (p Plain) WithGroup(string) slog.Handler { return p }
