package mpiio

import (
	"os"

	"golang.org/x/sys/unix"
)

// These only make writing faster. Any real failure shows in the write or the sync.

// preallocate spares the file system from accounting for each block as it is written.
func preallocate(file *os.File, offset, length int64) {
	control(file, func(fd int) { _ = unix.Fallocate(fd, unix.FALLOC_FL_KEEP_SIZE, offset, length) })
}

func startWriteback(file *os.File, offset, length int64) {
	control(file, func(fd int) { _ = unix.SyncFileRange(fd, offset, length, unix.SYNC_FILE_RANGE_WRITE) })
}

// control calls f unless the file has been closed, which another rank may do at any moment.
func control(file *os.File, f func(fd int)) {
	if conn, err := file.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { f(int(fd)) })
	}
}
