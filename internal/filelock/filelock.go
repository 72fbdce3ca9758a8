// Package filelock marks a file as being written, by a lock that lasts until the file is closed or
// its process dies. The lock keeps nobody from reading or writing.
//
// It also makes Linux's NFS client fit for sharing a file. Without a lock, that extends a write to
// whole pages, and so overwrites what another host has written beside it (nfs_can_extend_write).
// And taking a lock drops what it has cached of the file (do_setlk).
package filelock

import (
	"errors"
	"math/rand/v2"
	"os"
)

// ErrLocked says that another holds a lock. Any other error means that the file system has no locks.
var ErrLocked = errors.New("the file is locked")

// Each writer locks a byte of its own, which lies past the end of any file.
const firstByte = 1 << 62

// A Lock is one writer's.
type Lock struct {
	file *os.File
	at   int64
}

// New returns one that has not been taken, on a file that is open for writing.
func New(file *os.File) Lock { return Lock{file, firstByte + rand.Int64N(firstByte-1)} }

// Take does not wait, and may be called again.
func (l Lock) Take() error { return lock(l.file, true, l.at, 1) }

// Exclude fails if the file has a writer, and otherwise keeps any from taking its lock.
func Exclude(file *os.File) error { return lock(file, false, firstByte, 0) }
