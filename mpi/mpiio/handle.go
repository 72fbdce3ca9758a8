package mpiio

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
	"syscall"

	"github.com/mpigo/mpigo/internal/draft"
	"github.com/mpigo/mpigo/internal/filelock"
)

// maxCalls is how many independent reads and writes of one file a process has under way. Each holds a thread.
const maxCalls = 16

// A handle is a process's descriptor of a file, which its ranks share.
type handle struct {
	name    string // as the user gave it
	file    *os.File
	flag    int
	lock    filelock.Lock // if it is writable
	isDraft bool
	draft   *draft.Draft // in process 0 only

	calls    chan struct{} // has an element for each that is under way
	dirty    atomic.Bool   // it has been written since the last sync
	failed   atomic.Pointer[error]
	givenUp  atomic.Pointer[error] // why one of the ranks has released it before the others
	unsynced error                 // why a sync has failed; only the leader uses it
	detach   func()                // ends the revocation along with the user's communicator
	forget   func()                // cancels the release at the end of the job
}

const accessModes = os.O_RDONLY | os.O_WRONLY | os.O_RDWR

func isWritable(flag int) bool { return flag&accessModes != os.O_RDONLY }

// newHandle takes a file that is open with flag, and is d's if there is one.
func (l *leader) newHandle(file *os.File, flag int, d *draft.Draft, isDraft bool) *handle {
	h := &handle{name: l.args.Name, file: file, flag: flag, draft: d, isDraft: isDraft, detach: func() {}, calls: make(chan struct{}, maxCalls)}
	if d != nil {
		h.lock = d.Lock
	} else if isWritable(flag) {
		h.lock = filelock.New(file)
		_ = h.lock.Take() // the file system may have no locks
	}
	h.forget = l.Comm().AtEnd(h.discard)
	return h
}

// release gives up the file without publishing it. It may be called again, and h may be nil.
func (h *handle) release() {
	if h != nil {
		h.detach()
		h.releaseDescriptor()
	}
}

// releaseDescriptor is the part of release that concerns only this process and the file system.
func (h *handle) releaseDescriptor() {
	h.forget()
	h.discard()
}

// giveUp is release while other ranks may still use the file. Their calls then return cause.
func (h *handle) giveUp(cause error) {
	h.givenUp.CompareAndSwap(nil, &cause)
	h.release()
}

// explain returns the error of an operation on the descriptor as the user is to get it.
func (h *handle) explain(err error) error {
	if cause := h.givenUp.Load(); cause != nil && err != nil {
		return *cause
	}
	return draft.Relabel(err, h.name)
}

// discard removes a draft in any process, because process 0 may have died.
func (h *handle) discard() {
	_ = h.file.Close()
	if h.isDraft {
		_ = os.Remove(h.file.Name())
	}
}

// permits says why the file's flag forbids reading or writing, or returns nil.
func (h *handle) permits(writing bool) error {
	switch {
	case writing && !isWritable(h.flag):
		return fmt.Errorf("the file is open only for reading: %w", &fs.PathError{Op: "write", Path: h.name, Err: syscall.EBADF})
	case !writing && h.flag&accessModes == os.O_WRONLY:
		return fmt.Errorf("the file is open only for writing: %w", &fs.PathError{Op: "read", Path: h.name, Err: syscall.EBADF})
	}
	return nil
}

// recordWrite returns the error of a call that writes, and keeps the first for Close.
func (h *handle) recordWrite(err error) error {
	if err != nil && isWritable(h.flag) {
		first := err
		h.failed.CompareAndSwap(nil, &first)
	}
	return err
}

// Reserve implements twophase.Target.
func (h *handle) Reserve(offset, length int64) { preallocate(h.file, offset, length) }

// minWriteback is the length from which a write to a draft goes to the disk at once. A draft is
// certain to be synced, and so the disk works while the next chunk is copied.
const minWriteback = 256 << 10

// WriteAt implements io.WriterAt.
func (h *handle) WriteAt(data []byte, offset int64) (int, error) {
	n, err := h.file.WriteAt(data, offset)
	h.dirty.Store(true)
	if h.isDraft && n >= minWriteback {
		startWriteback(h.file, offset, int64(n))
	}
	return n, h.explain(err)
}

// ReadAt implements io.ReaderAt, but for giving io.ErrUnexpectedEOF at the end of the file.
func (h *handle) ReadAt(data []byte, offset int64) (int, error) {
	n, err := h.file.ReadAt(data, offset)
	if errors.Is(err, io.EOF) {
		size, _ := h.size()
		return n, errorf(io.ErrUnexpectedEOF, "%s has only %d bytes, and the read reaches byte %d or further", h.name, size, offset+int64(len(data)))
	}
	return n, h.explain(err)
}

func (h *handle) size() (int64, error) {
	info, err := h.file.Stat()
	if err != nil {
		return 0, h.explain(err)
	}
	return info.Size(), nil
}

// flush stores what the process has written. Linux reports a failure only once, so that is kept, and
// counts as a write's. A device that has nothing to store gives EINVAL.
func (h *handle) flush() error {
	if h.dirty.Swap(false) && h.unsynced == nil {
		if err := h.file.Sync(); !errors.Is(err, syscall.EINVAL) || !isSpecial(h.file.Name()) {
			h.unsynced = h.recordWrite(draft.Relabel(err, h.name))
		}
	}
	return h.unsynced
}

// sync stores what all processes have written.
func (l *leader) sync(h *handle) error {
	err := l.agree(h.flush())
	if err == nil && isWritable(h.flag) {
		_ = h.lock.Take() // so that the host sees what the others wrote
	}
	return err
}

// close publishes a draft once every process has stored its part. It releases h in any case.
func (l *leader) close(h *handle) error {
	defer h.release()
	var err error
	switch failed := h.failed.Load(); {
	case failed != nil && h.isDraft:
		err = fmt.Errorf("%s is left as it was, because a write has failed: %w", h.name, *failed)
	case failed != nil:
		err = fmt.Errorf("a write has failed: %w", *failed)
	case h.draft != nil:
	case h.isDraft:
		err = cmp.Or(h.flush(), h.file.Close())
	default:
		err = h.file.Close()
	}
	if err = l.agree(draft.Relabel(err, h.name)); err != nil || !h.isDraft {
		return err
	}
	if h.draft != nil {
		err = h.draft.Publish()
	}
	return l.agree(draft.Relabel(err, h.name))
}
