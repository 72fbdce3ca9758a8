//go:build !linux

package rdma

func memlockLimit() (limit uint64, limited bool) { return 0, false }
