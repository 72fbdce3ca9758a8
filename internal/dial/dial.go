// Package dial connects to a peer that has several addresses, of which any may
// refuse, hang or lead to a stranger.
package dial

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"
)

// Race calls attempt for each target on a goroutine of its own, as soon as the
// attempt before has failed or has had its head start.
//
// The caller decides which attempt wins, and then cancels ctx. That must end the
// others, and no more are started. Race returns when all have: nil if any has
// succeeded, and otherwise their errors in the order of targets.
func Race[T any](ctx context.Context, targets []T, headStart time.Duration, attempt func(T) error) error {
	errs := make([]error, len(targets))
	started := 0
	var attempts sync.WaitGroup
	for i, target := range targets {
		started++
		failed := make(chan struct{})
		attempts.Go(func() {
			errs[i] = attempt(target)
			if errs[i] != nil {
				close(failed)
			}
		})
		select {
		case <-failed:
		case <-time.After(headStart):
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			break
		}
	}
	attempts.Wait()
	if slices.Contains(errs[:started], nil) {
		return nil
	}
	return errors.Join(errs...)
}

// Handshake calls exchange, which reads and writes conn. If ctx ends meanwhile,
// that cuts it short and the error is ctx's cause. After any error conn is closed.
func Handshake(ctx context.Context, conn io.Closer, exchange func() error) error {
	closed := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = conn.Close() // it has carried only the handshake
		close(closed)
	})
	err := exchange()
	if !stop() {
		<-closed
		return context.Cause(ctx)
	}
	if err != nil {
		_ = conn.Close()
	}
	return err
}
