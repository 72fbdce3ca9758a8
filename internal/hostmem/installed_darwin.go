package hostmem

import "golang.org/x/sys/unix"

func installed() (int64, string) {
	size, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return addressSpace.available, addressSpace.name
	}
	return int64(size), "the size of the host's memory"
}
