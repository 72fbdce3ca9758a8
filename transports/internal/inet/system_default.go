//go:build !linux

package inet

import "net"

func newEngine() (engine, error) { return newPlainEngine() }

func linkSpeed(string) int { return 0 }

func hasCarrier(i net.Interface) bool { return i.Flags&net.FlagRunning != 0 }
