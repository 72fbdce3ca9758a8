//go:build verbs && linux && cgo

package verbs

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/transports/verbs/internal/ibv"
)

// memlockLimit returns the limit on locked memory in bytes, if there is one.
func memlockLimit() (limit uint64, limited bool) {
	var limits unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_MEMLOCK, &limits)
	return limits.Cur, err == nil && limits.Cur != unix.RLIM_INFINITY
}

// withMemlockAdvice adds the remedy to an error that the limit on locked memory may explain.
func withMemlockAdvice(err error) error {
	limit, limited := memlockLimit()
	if !errors.Is(err, unix.ENOMEM) && !errors.Is(err, unix.EPERM) || !limited {
		return err
	}
	return fmt.Errorf(`%w; locked memory is limited to %d KiB: raise that with "ulimit -l unlimited", `+
		`"memlock" in /etc/security/limits.conf, or systemd's LimitMEMLOCK`, err, limit>>10)
}

// These are for the whole process, as the limit is.
var (
	copyingNotice sync.Once
	windowNotice  sync.Once
	wantingRoom   atomic.Int64 // calls of makeRoom that wait
)

// makeRoom calls create until it finds enough locked memory. On hardware a queue
// pair needs some, and transfers may have taken it all. They can do without, so
// meanwhile no new one is registered.
func makeRoom(patience time.Duration, cancel <-chan struct{}, create func() error) error {
	err := create()
	if !errors.Is(err, unix.ENOMEM) {
		return err
	}
	wantingRoom.Add(1)
	defer wantingRoom.Add(-1)
	const look = 10 * time.Millisecond
	for ; patience > 0 && errors.Is(err, unix.ENOMEM); patience -= look {
		select {
		case <-cancel:
			return err
		case <-time.After(look):
			err = create()
		}
	}
	return err
}

// register makes a region of a user's memory for one stream or transfer. If it
// returns nil, the bytes must go through the buffers.
func (m *module) register(b []byte, access ibv.Access) *ibv.Region {
	if wantingRoom.Load() > 0 {
		return nil
	}
	region, err := m.device.Register(b, access)
	if err != nil {
		m.warn(&copyingNotice, "verbs copies large messages that it cannot register", err)
	}
	return region
}

// queuePairRoom is the locked memory to keep for a queue pair. It is a guess, of
// twice a send queue whose entries have 512 bytes.
const queuePairRoom = 2 * sendDepth * 512

// registerWindow makes a region that peers may write and read, or returns nil. Unlike
// a transfer's it stays, so it must leave room for queue pairs that are made later.
func (m *module) registerWindow(b []byte) *ibv.Region {
	region, err := m.device.Register(b, ibv.LocalWrite|ibv.RemoteWrite|ibv.RemoteRead)
	if err == nil {
		if err = m.checkRoom(); err == nil {
			return region
		}
		err = errors.Join(err, region.Close())
	}
	m.warn(&windowNotice, "verbs serves a window that it cannot register by messages", err)
	return nil
}

// checkRoom fails unless there is locked memory for a queue pair with every peer on
// every port, or as much as the buffers have. Only the kernel knows whether the limit
// binds this process, and it counts memory again each time that it is registered.
func (m *module) checkRoom() error {
	if _, limited := memlockLimit(); !limited {
		return nil
	}
	room := min(int64(m.config.Processes)*int64(len(m.cards))*queuePairRoom, arenaSize)
	probe, err := m.device.Register(m.arena[:room], ibv.LocalRead)
	if err != nil {
		return err
	}
	return probe.Close()
}

// warn tells the user, once, what a failure to register has led to.
func (m *module) warn(once *sync.Once, outcome string, err error) {
	if m.config.Logger != nil {
		once.Do(func() { m.config.Logger.Warn(fmt.Sprint(outcome, ", which is slower: ", withMemlockAdvice(err))) })
	}
}
