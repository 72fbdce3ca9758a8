//go:build !linux && !darwin

package hostmem

func installed() (int64, string) { return 1 << 40, "the limit for a host whose memory is unknown" }
