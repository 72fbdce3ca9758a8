package mpiio

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/mpigo/mpigo/internal/draft"
)

// This file has the leaders open one file. Each resolves the name for itself, and so they must
// find out whether it leads them all to the same.

// notShared is the error of a leader that does not see what rank 0 does. It is no fs.ErrNotExist, on
// which a program would start afresh although rank 0 has its checkpoint.
func notShared(cause error) error {
	return fmt.Errorf("the ranks do not share the file system, or the name leads to another directory than on rank 0: %s", cause.Error())
}

// create makes a draft in process 0, and opens it in the others.
func (l *leader) create() (*handle, error) {
	target, err := draft.Resolve(l.args.Name)
	var h *handle
	var path string
	if err == nil && l.Process() == 0 {
		var d *draft.Draft
		if d, err = draft.Replace(target); err == nil {
			h, path = l.newHandle(d.File, os.O_RDWR, d, true), d.Name()
		}
	}
	path, err = announce(l, path, draft.Relabel(err, l.args.Name))
	if err == nil {
		if h == nil {
			var file *os.File
			if file, err = l.openDraft(target, path); err == nil {
				h = l.newHandle(file, os.O_RDWR, nil, true)
			}
		}
		err = l.agree(err)
	}
	if err != nil {
		h.release()
		return nil, err
	}
	return h, nil
}

// openDraft opens, beside target, the draft that process 0 has at path. No other directory has its name.
func (l *leader) openDraft(target, path string) (*os.File, error) {
	dir, _ := filepath.Split(target)
	file, err := os.OpenFile(dir+filepath.Base(path), os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, notShared(fmt.Errorf("rank 0 has made a file in %s that is not in %s here", filepath.Dir(path), filepath.Clean(dir)))
	}
	return file, draft.Relabel(err, l.args.Name)
}

// probe makes sure that all processes share the file's directory, before the file is touched. It
// reports false if it cannot, because process 0 may not create anything there, or the file is a device.
func (l *leader) probe() (shared bool, err error) {
	target, err := draft.Resolve(l.args.Name)
	var path string
	if err == nil && l.Process() == 0 && !isSpecial(target) {
		if d, err := draft.Create(target, 0o600); err == nil {
			defer d.Discard()
			path = d.Name()
		}
	}
	if path, err = announce(l, path, err); err != nil || path == "" {
		return false, err
	}
	if l.Process() != 0 {
		var file *os.File
		if file, err = l.openDraft(target, path); err == nil {
			err = file.Close()
		}
	}
	return true, l.agree(err)
}

func isSpecial(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}

// maxOpens is how often the leaders try to open a file. Another job may replace it between their
// attempts, and then they do not have the same.
const maxOpens = 16

// open opens the file itself.
func (l *leader) open(perm fs.FileMode) (h *handle, err error) {
	probed := false
	if changes := isWritable(l.args.Flag) || l.args.Flag&creationFlags != 0; changes && l.Processes() > 1 {
		if probed, err = l.probe(); err != nil {
			return nil, err
		}
	}
	for attempt := 1; ; attempt++ {
		h, err = l.openOnce(perm, probed)
		if attempt == maxOpens || !errors.Is(err, errOtherFile) {
			return h, err
		}
	}
}

// creationFlags take effect in process 0 alone.
const creationFlags = os.O_CREATE | os.O_EXCL | os.O_TRUNC

// errOtherFile is the class of the errors that another attempt may cure.
var errOtherFile = errors.New("the processes have not found one file")

// An otherFileError is an errOtherFile with the text of its cause.
type otherFileError struct{ error }

func (otherFileError) Is(target error) bool { return target == errOtherFile }

func (l *leader) openOnce(perm fs.FileMode, probed bool) (h *handle, err error) {
	var first, own identity
	if l.Process() == 0 {
		h, first, err = l.openHere(l.args.Flag&^os.O_TRUNC, perm)
	}
	if first, err = announce(l, first, err); err == nil {
		if l.Process() != 0 {
			h, own, err = l.openHere(l.args.Flag&^creationFlags, 0)
			switch sameHost := l.HostOf(l.Process()) == l.HostOf(0); {
			case errors.Is(err, fs.ErrNotExist):
				err = otherFileError{notShared(err)}
			case err == nil && !own.is(first, sameHost) && (sameHost || !probed):
				err = otherFileError{notShared(fmt.Errorf("open %s: it is another file than rank 0's", l.args.Name))}
			}
		}
		err = l.agree(err)
	}
	if l.Processes() > 1 && (err == nil || errors.Is(err, errOtherFile)) {
		err = cmp.Or(l.agree(l.checkNotReplaced(h)), err)
	}
	if err == nil && l.args.Flag&os.O_TRUNC != 0 {
		err = l.agree(l.truncate(h))
	}
	if err != nil {
		h.release()
		return nil, err
	}
	return h, nil
}

// checkNotReplaced has process 0 confirm, once all have opened the name, that it still leads to h. Hosts cannot
// tell that from an identity: files that are written within one tick of the file system's clock have the same time.
func (l *leader) checkNotReplaced(h *handle) error {
	if l.Process() != 0 {
		return nil
	}
	opened, err := h.file.Stat()
	if err != nil {
		return err
	}
	named, err := os.Stat(l.args.Name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(opened, named) {
		return otherFileError{fmt.Errorf("%s is replaced faster than the ranks can open it", l.args.Name)}
	}
	return err
}

// truncate empties a file that all have opened. Like O_TRUNC, it leaves a device alone.
func (l *leader) truncate(h *handle) error {
	if l.Process() != 0 || isSpecial(h.name) {
		return nil
	}
	h.dirty.Store(true)
	return h.file.Truncate(0)
}

// openByName is a variable for tests.
var openByName = os.OpenFile

func (l *leader) openHere(flag int, perm fs.FileMode) (*handle, identity, error) {
	// Without O_NONBLOCK, which does nothing to a regular file, a FIFO would wait for its other end.
	file, err := openByName(l.args.Name, flag|syscall.O_NONBLOCK, perm)
	if err != nil {
		return nil, identity{}, err
	}
	info, err := file.Stat()
	if err == nil && info.IsDir() {
		err = &fs.PathError{Op: "open", Path: l.args.Name, Err: syscall.EISDIR}
	}
	if err != nil {
		_ = file.Close()
		return nil, identity{}, err
	}
	return l.newHandle(file, flag, nil, false), identityOf(info), nil
}
