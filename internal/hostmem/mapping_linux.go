package hostmem

import (
	"fmt"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

const readWrite = unix.PROT_READ | unix.PROT_WRITE

// retired counts the bytes of address space that released segments keep.
var retired atomic.Int64

func cannotMap(size int, err error) error {
	return fmt.Errorf(`cannot map %s, for lack of address space ("ulimit -v") or of mappings (vm.max_map_count): %w`,
		inBytes(int64(size)), os.NewSyscallError("mmap", err))
}
