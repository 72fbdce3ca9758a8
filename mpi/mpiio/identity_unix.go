//go:build unix

package mpiio

import (
	"io/fs"
	"syscall"
)

func numbersOf(info fs.FileInfo) (device, inode uint64) {
	s := info.Sys().(*syscall.Stat_t)
	return uint64(s.Dev), s.Ino //nolint:unconvert // its type differs between systems
}
