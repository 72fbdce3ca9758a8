package memfd

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// A File is the descriptor of a memfd. An access to a mapping of it cannot raise
// SIGBUS once its size is sealed and the page is allocated.
type File int

// New returns an empty file. The label shows in /proc.
func New(label string) (File, error) {
	fd, err := unix.MemfdCreate(label, unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	return File(fd), os.NewSyscallError("memfd_create", err)
}

// Seal sets the size for good. That takes no memory.
func (f File) Seal(size int64) error {
	// Linux would raise SIGXFSZ, and not say which limit it means.
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_FSIZE, &limit) == nil && uint64(size) > limit.Cur {
		return fmt.Errorf(`%d bytes are asked for, and the limit on a file's size ("ulimit -f") allows %d: %w`, size, limit.Cur, unix.EFBIG)
	}
	if err := unix.Ftruncate(int(f), size); err != nil {
		return os.NewSyscallError("ftruncate", err)
	}
	_, err := unix.FcntlInt(uintptr(f), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK|unix.F_SEAL_GROW|unix.F_SEAL_SEAL)
	return os.NewSyscallError("fcntl", err)
}

// Allocate allocates the pages of a range of bytes.
func (f File) Allocate(offset int64, size int) error {
	for {
		if err := unix.Fallocate(int(f), 0, offset, int64(size)); !errors.Is(err, unix.EINTR) {
			return os.NewSyscallError("fallocate", err)
		}
	}
}

// Check confirms that another process's file has, and will always have, at least size bytes.
func (f File) Check(size int64) error {
	seals, err := unix.FcntlInt(uintptr(f), unix.F_GET_SEALS, 0)
	if err != nil || seals&unix.F_SEAL_SHRINK == 0 {
		return errors.New("the segment is not sealed")
	}
	var stat unix.Stat_t
	if err := unix.Fstat(int(f), &stat); err != nil {
		return os.NewSyscallError("fstat", err)
	}
	if stat.Size < size {
		return fmt.Errorf("the segment has %d bytes instead of %d", stat.Size, size)
	}
	return nil
}

// Close closes the descriptor. Mappings stay.
func (f File) Close() { _ = unix.Close(int(f)) } // there is nothing to write back
