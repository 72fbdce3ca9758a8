package rdma

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// withMemlockAdvice adds the remedy to an error that the limit on locked memory may explain.
func withMemlockAdvice(err error) error {
	limit, limited := memlockLimit()
	if !errors.Is(err, syscall.ENOMEM) && !errors.Is(err, syscall.EPERM) || !limited {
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

// makeRoom calls create until it finds enough locked memory. On hardware a link
// needs some, and transfers may have taken it all. They can do without, so
// meanwhile no new one is registered.
func makeRoom(patience time.Duration, cancel <-chan struct{}, create func() error) error {
	err := create()
	if !errors.Is(err, syscall.ENOMEM) {
		return err
	}
	wantingRoom.Add(1)
	defer wantingRoom.Add(-1)
	const look = 10 * time.Millisecond
	for ; patience > 0 && errors.Is(err, syscall.ENOMEM); patience -= look {
		select {
		case <-cancel:
			return err
		case <-time.After(look):
			err = create()
		}
	}
	return err
}

const (
	// linkRoom is the locked memory to keep for a link's queues. It is a guess, of
	// twice a send queue whose entries have 512 bytes.
	linkRoom = 2 * MaxLinkRequests * 512
	// maxRoom bounds what is kept for all links together.
	maxRoom = 3 * slabSize
)

// registerWindow makes a region that peers may write and read, or returns nil. Unlike
// a transfer's it stays, so it must leave room for links that are made later.
func (m *Module) registerWindow(b []byte) *region {
	r, err := m.register(b, Window)
	if err == nil {
		if err = m.checkRoom(); err == nil {
			return r
		}
		err = errors.Join(err, r.release())
	}
	m.warn(&windowNotice, "serves a window that it cannot register by messages", err)
	return nil
}

// checkRoom fails unless there is locked memory for a link with every peer on every
// port. Only the kernel knows whether the limit binds this process.
func (m *Module) checkRoom() error {
	if _, limited := memlockLimit(); !limited || !m.described.Pins {
		return nil
	}
	each := linkRoom
	if !m.described.SharedQueue {
		each += (firstWindow + spareReceives) * BufferSize
	}
	trial, err := m.register(make([]byte, min(m.config.Processes*len(m.cards), maxRoom/each)*each), Buffers)
	if err != nil {
		return err
	}
	return trial.release()
}

// warn tells the user, once, what a failure to register has led to.
func (m *Module) warn(once *sync.Once, outcome string, err error) {
	if m.config.Logger != nil {
		once.Do(func() {
			m.config.Logger.Warn(fmt.Sprintf("%s %s, which is slower: %v", m.transport, outcome, withMemlockAdvice(err)))
		})
	}
}
