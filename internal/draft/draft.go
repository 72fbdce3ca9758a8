// Package draft replaces a file whole. A draft is a hidden file beside it, which gets the new
// contents and is then renamed.
//
// A draft's name is random and never used again, so that whoever else writes or removes drafts, a
// rename can publish only what its own writer wrote.
package draft

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mpigo/mpigo/internal/filelock"
)

// A Draft is one that this process has made. It holds a lock, which tells others that it is in use.
type Draft struct {
	*os.File
	Lock   filelock.Lock
	target string
	old    fs.FileInfo // of the target when the draft was made, or nil
}

var errNotRegular = errors.New("not a regular file, so it cannot be replaced")

// Replace returns a draft for target, which [Resolve] has returned. It refuses what os.Create would
// refuse, although a rename might succeed.
func Replace(target string) (*Draft, error) {
	switch old, err := os.Stat(target); {
	case errors.Is(err, fs.ErrNotExist):
		return Create(target, 0o666)
	case err != nil:
		return nil, err
	case !old.Mode().IsRegular() && !old.IsDir(): // opening a FIFO could block
		return nil, &fs.PathError{Op: "create", Path: target, Err: errNotRegular}
	default:
		file, err := os.OpenFile(target, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		_ = file.Close()
		// The old file may be private, and the draft's group may be another.
		d, err := Create(target, 0o600)
		if err != nil {
			return nil, fmt.Errorf("%s is replaced by way of a new file in its directory, which cannot be made: %w", target, err)
		}
		d.old = old
		return d, nil
	}
}

// Create returns an empty draft beside target, after removing those whose writers have died.
func Create(target string, perm fs.FileMode) (*Draft, error) {
	dir, base := filepath.Split(target)
	own := labelOf(base)
	sweep(dir, own)
	for {
		file, err := os.OpenFile(dir+own.name(rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
		if err != nil {
			return nil, Relabel(err, target)
		}
		// Another's sweep may have come before the lock. Without locks, no sweep takes a new draft.
		if lock := filelock.New(file); !errors.Is(lock.Take(), filelock.ErrLocked) {
			if _, err := os.Lstat(file.Name()); !errors.Is(err, fs.ErrNotExist) {
				return &Draft{File: file, Lock: lock, target: target}, nil
			}
		}
		_ = file.Close()
	}
}

// Relabel puts name in place of the path in an error of package os, which may be a draft's.
func Relabel(err error, name string) error {
	switch e := err.(type) { //nolint:errorlint // one that is wrapped has its text already
	case *fs.PathError:
		return &fs.PathError{Op: e.Op, Path: name, Err: e.Err}
	case *os.LinkError:
		return &fs.PathError{Op: e.Op, Path: name, Err: e.Err}
	}
	return err
}

// Publish gives the target the draft's contents, durably, and closes the draft. The target keeps its
// permissions, and its owner and group as far as the process may give them. After an error the
// target is as it was, unless the error says otherwise.
func (d *Draft) Publish() error {
	if now, err := os.Stat(d.target); err == nil { // or else it may have been renamed, to be kept
		d.old = now
	}
	if d.old != nil {
		copyOwner(d.File, d.old)
		_ = d.Chmod(d.old.Mode().Perm()) // some file systems have no permissions
	}
	err := d.Sync()
	if err == nil {
		err = renameAndClose(d.File, d.target)
	}
	if err != nil {
		d.Discard()
		return err
	}
	dir, _ := filepath.Split(d.target)
	if err := syncDirectory(cmp.Or(dir, ".")); err != nil {
		return fmt.Errorf("%s has the new contents, but they may not survive a crash of the host: %w", d.target, err)
	}
	return nil
}

// Discard closes and removes the draft.
func (d *Draft) Discard() {
	_ = d.Close()
	_ = os.Remove(d.Name())
}
