//go:build !unix

package mpiio

import "io/fs"

func numbersOf(fs.FileInfo) (device, inode uint64) { return 0, 0 }
