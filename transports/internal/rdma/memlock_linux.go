package rdma

import "golang.org/x/sys/unix"

// memlockLimit returns the limit on locked memory in bytes, if there is one.
func memlockLimit() (limit uint64, limited bool) {
	var limits unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_MEMLOCK, &limits)
	return limits.Cur, err == nil && limits.Cur != unix.RLIM_INFINITY
}
