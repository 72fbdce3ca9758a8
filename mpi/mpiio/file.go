package mpiio

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"sync"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/mpi"
)

// A File is one rank's end of a file that the ranks of a communicator have opened together. Any
// goroutine may use it. It has a communicator of its own, so its calls have no place in the order of
// the user's collectives. The ranks of a process share one descriptor.
//
// Its calls honour the context that the user's communicator had when the file was opened, and it
// is revoked along with that communicator.
type File struct {
	caller
	*opening

	mu     sync.Mutex
	closed bool
	calls  *comm.WaitGroup // that Close waits for
}

// An opening is how the Files of a process refer to their handle. Once none does, none can be closed, and
// the collector releases the descriptor. The file's communicator is still revoked along with the
// user's, because ranks of other processes may be waiting in it.
type opening struct {
	handle  *handle
	cleanup runtime.Cleanup // stopped once the handle is released, as it would keep the job's memory
}

// Create returns an empty file for writing and reading, which replaces name at [File.Close]. It is a
// collective.
//
// Until Close, the data goes to a draft: a hidden file in the same directory, whose name begins with
// ".mpigo-draft-". Close syncs the draft, renames it and syncs the directory. So even if the job is
// killed or the host crashes, name has either its old contents or the complete new ones. The disk needs
// room for both. If two jobs write one name, the one that closes last wins. If a context ends or a rank
// fails during Close, name may have either contents, and it has the new ones if Close has returned nil
// on any rank.
//
// If name is a symbolic link, the file to which it leads is replaced. The new file keeps the
// permissions of an existing one and, where allowed, its owner and group. It does not keep other hard
// links, ACLs or extended attributes. A name that may not be written, or is a directory or a device, is
// an error; [OpenFile] can write to a device.
//
// The draft is removed if Close fails, if a rank calls [File.Discard], if the garbage collector finds
// the File unreachable, or if the job ends without Close. A job that is killed, also by Ctrl-C or
// SIGTERM, leaves its draft behind. The next Create or [Save] in that directory removes it, once its
// writer's lock is free. A draft from another host for another name is removed only after a day without
// a write, because some network file systems do not share locks between hosts. So is any draft on a
// file system without locks. A process looks for drafts on its first call, and then less often in a large
// directory: on about every fifth call for 5,000 entries.
func Create(c *mpi.Comm, name string) (*File, error) {
	return newFile(callerOf(c), collectives.FileCreate, request{commonArgs: commonArgs{Name: name}}, (*leader).create)
}

// Open opens a file for reading. It is a collective.
func Open(c *mpi.Comm, name string) (*File, error) {
	return openFile(c, collectives.FileOpen, name, os.O_RDONLY, 0)
}

// OpenFile opens a file as os.OpenFile does, to work on it in place. It is a collective, in which
// O_CREATE, O_EXCL and O_TRUNC take effect once, with rank 0's perm. O_APPEND is an error.
func OpenFile(c *mpi.Comm, name string, flag int, perm fs.FileMode) (*File, error) {
	return openFile(c, collectives.FileOpenFile, name, flag, perm)
}

func openFile(c *mpi.Comm, call collectives.Name, name string, flag int, perm fs.FileMode) (*File, error) {
	r := request{commonArgs: commonArgs{Name: name, Flag: flag}}
	if flag&os.O_APPEND != 0 {
		r.err = errorf(mpi.ErrArg, "flag has O_APPEND, but every write has an offset; take that from Size")
	}
	return newFile(callerOf(c), call, r, func(l *leader) (*handle, error) { return l.open(perm) })
}

// newFile opens the file on the user's communicator, after duplicating that. So no rank gets a File
// unless all have their end of the duplicate, and one that fails later can revoke it.
func newFile(c caller, call collectives.Name, r request, open func(*leader) (*handle, error)) (*File, error) {
	if err := c.usable(); err != nil {
		return nil, c.wrap(call.String(), err)
	}
	defer c.comm.Span(call.String()).End()
	own, err := c.comm.Split(c.ctx, &collectives.Description{Name: call}, 0, 0)
	if err != nil {
		return nil, c.wrap(call.String(), err)
	}
	var opened *handle // by this rank, as a leader
	shared, err := viaLeader(c, call, r, func(l *leader) (_ *opening, err error) {
		if opened, err = open(l); err != nil {
			return nil, err
		}
		opened.detach = c.comm.AddDependent(own.Group)
		shared := &opening{handle: opened}
		shared.cleanup = runtime.AddCleanup(shared, (*handle).releaseDescriptor, opened)
		return shared, nil
	})
	if err != nil {
		opened.release()
		if !isOutcome(err) {
			own.Revoke(fmt.Errorf("%w: %v failed on rank %d", mpi.ErrRevoked, call, own.Rank))
		}
		_ = own.Free()
		return nil, c.wrap(call.String(), err)
	}
	return &File{caller: caller{own, c.ctx}, opening: shared, calls: own.NewWaitGroup()}, nil
}

// begin starts a call, or says why f takes none. If it returns nil, end must follow.
func (f *File) begin(call string) error {
	if f == nil || f.opening == nil {
		return caller{}.wrap(call, errorf(mpi.ErrArg, "the file is nil, or has not been opened"))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return f.wrap(call, fmt.Errorf("%w: %s: %w", mpi.ErrArg, f.handle.name, fs.ErrClosed))
	}
	f.calls.Add()
	return nil
}

// markClosed lets no more calls begin, and reports whether it is the first to.
func (f *File) markClosed() bool {
	if f == nil || f.opening == nil {
		return false
	}
	f.comm.ExitIfKilled() // or it would close the descriptor that the other ranks share
	f.mu.Lock()
	defer f.mu.Unlock()
	first := !f.closed
	f.closed = true
	return first
}

func (f *File) end() { f.calls.Done() }

// Size returns the length of the file in bytes. It is not a collective.
func (f *File) Size() (int64, error) {
	const call = "mpiio.Size"
	if err := f.begin(call); err != nil {
		return 0, err
	}
	defer f.end()
	defer f.comm.Span(call).End()
	if err := f.comm.Err(f.ctx); err != nil {
		return 0, f.wrap(call, err)
	}
	size, err := f.handle.size()
	return size, f.wrap(call, err)
}

// Sync stores on disk what any rank has written before its call. Afterwards every rank can read
// that, on any host. It is a collective. It does not publish a file from [Create].
func (f *File) Sync() error {
	if err := f.begin(collectives.FileSync.String()); err != nil {
		return err
	}
	defer f.end()
	return do(f.caller, collectives.FileSync, request{}, func(l *leader) error { return l.sync(f.handle) })
}

// Close waits for the rank's calls on f that are under way, and closes it. It is a collective.
//
// A file from [Create] is synced, and then takes its name. If a call that writes has failed on any
// rank, even for a bad argument, Close fails on all and publishes nothing. Nor is a file published
// that is still open when the job ends. So where the program's own error can leave the contents
// incomplete, do not defer Close, but [File.Discard].
//
// A file from [OpenFile] is not synced. Its Close also fails after a failed write.
func (f *File) Close() error {
	if !f.markClosed() {
		return f.begin(collectives.FileClose.String()) // which says why
	}
	f.calls.Wait()
	err := do(f.caller, collectives.FileClose, request{}, func(l *leader) error { return l.close(f.handle) })
	if err != nil {
		f.handle.giveUp(cmp.Or(f.comm.Revocation(), err)) // the leader may never come
	}
	_ = f.comm.Free()
	f.cleanup.Stop()
	runtime.KeepAlive(f.opening)
	return err
}

// Discard gives f up without the other ranks, whose calls on it then return [mpi.ErrRevoked]. A file from
// [Create] is removed, and its name keeps the old contents. After Close it does nothing, so it can be deferred.
func (f *File) Discard() {
	if !f.markClosed() {
		return
	}
	why := fmt.Sprintf("rank %d has discarded %s", f.comm.Rank, f.handle.name)
	if failed := f.handle.failed.Load(); failed != nil {
		why += ", after a write has failed: " + (*failed).Error()
	}
	cause := errorf(mpi.ErrRevoked, "%s", why)
	f.handle.giveUp(cause)
	f.cleanup.Stop()
	f.comm.Revoke(cause)
	_ = f.comm.Free()
}
