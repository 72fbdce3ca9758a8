//go:build linux

package shm

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"

	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/dial"
	"github.com/mpigo/mpigo/internal/sockets"
)

// An offer is what each side sends after the handshake, along with the
// descriptors of its segment and its doorbell. A verdict on the other's follows.
type offer struct {
	Senders, FIFO uint32 // how many FIFOs the segment has, and which is the peer's
	Cookie, Nonce uint64 // or zero, without single copy
}

var errOffer = errors.New("the peer's offer makes no sense")

func parseOffer(b []byte, processes int) (o offer, err error) {
	_, err = binary.Decode(b, binary.NativeEndian, &o)
	if err != nil || o.FIFO >= o.Senders || o.Senders > maxSenders || int64(o.Senders) >= int64(processes) {
		return offer{}, errOffer
	}
	return o, nil
}

// attach makes a peer of a connection that has passed the handshake, and gives
// it one of the FIFOs of our segment. It succeeds on both sides or on neither.
func (m *module) attach(ctx context.Context, conn *net.UnixConn, calling bool, fifo, senders int) (*peer, error) {
	p := &peer{module: m, eagerLimit: m.eagerLimit(), conn: conn, fifo: fifo, bell: doorbell{fd: -1}}
	err := dial.Handshake(ctx, conn, func() error {
		pid, err := peerPID(conn)
		if err != nil {
			return err
		}
		p.cpu.PID = pid
		ours := offer{Senders: uint32(senders), FIFO: uint32(fifo)}
		if m.singleCopy {
			yama.admit(pid)
			ours.Cookie, ours.Nonce = p.cookie.set()
		}
		// Linux limits the descriptors that a user has in flight. Only the caller sends
		// before it has received, so those that are in flight never wait for others.
		if calling {
			if err := p.sendOffer(ctx, ours); err != nil {
				return err
			}
		}
		verdict := p.takeOffer(ours, pid)
		if !calling {
			if err := p.sendOffer(ctx, ours); err != nil {
				return cmp.Or(verdict, err)
			}
		}
		return exchangeVerdicts(conn, verdict)
	})
	if err != nil {
		p.cookie.clear()
		if p.bell.fd >= 0 {
			p.bell.close()
		}
		for _, b := range p.mappings {
			b.unmap()
		}
		return nil, err
	}
	return p, nil
}

// sendOffer waits while too many descriptors are in flight.
func (p *peer) sendOffer(ctx context.Context, ours offer) error {
	message, _ := binary.Append(nil, binary.NativeEndian, ours) // an offer has a fixed size
	rights := unix.UnixRights(int(p.module.segment), p.module.bell.fd)
	for {
		if _, err := sockets.WriteMsg(p.conn, message, rights); !errors.Is(err, unix.ETOOMANYREFS) {
			return err
		}
		if err := backOff(ctx); err != nil {
			return err
		}
	}
}

// takeOffer reads the peer's offer and maps both directions.
func (p *peer) takeOffer(ours offer, pid int) error {
	m := p.module
	message, fds, err := readRights(p.conn, binary.Size(offer{}), 2)
	if err != nil {
		return err
	}
	segment := segment(fds[0])
	defer segment.close()
	p.bell.fd = fds[1]
	theirs, err := parseOffer(message, m.config.Processes)
	if err != nil {
		return err
	}
	if err := segment.check(int(theirs.Senders)); err != nil {
		return err
	}

	page, err := segment.mapControlPage()
	if err != nil {
		return err
	}
	p.mappings = append(p.mappings, page)
	p.bell.armed = &page.controlPage().armed
	p.localBit, p.remoteBit = m.control.bit(ours.FIFO), page.controlPage().bit(theirs.FIFO)
	if err := p.mapFIFO(segment, theirs, p.out.init); err != nil {
		return err
	}
	if err := p.mapFIFO(m.segment, ours, p.in.init); err != nil {
		return err
	}
	if m.singleCopy {
		p.memory = remote{pid: pid, cookie: theirs.Cookie, nonce: theirs.Nonce}.probe()
		p.writer.enabled.Store(guardsFit && p.ReadsMemory())
	}
	return nil
}

func (p *peer) mapFIFO(s segment, o offer, use func(mapping, geometry)) error {
	g := geometryFor(int(o.Senders))
	b, err := s.mapFIFO(g, int(o.FIFO))
	if err != nil {
		return err
	}
	p.mappings = append(p.mappings, b)
	use(b, g)
	return nil
}

// exchangeVerdicts returns ours, or else the peer's. A verdict is a length byte
// and the reason for declining, which is empty to accept.
func exchangeVerdicts(conn io.ReadWriter, ours error) error {
	var reason string
	if ours != nil {
		reason = fmt.Sprintf("%.*s", math.MaxUint8/4, ours) // a rune takes up to four bytes
	}
	_, writeErr := sockets.Write(conn, append([]byte{byte(len(reason))}, reason...))
	if ours != nil {
		return ours
	}
	// A peer that has declined and hung up fails the write, but has left its reason.
	var length [1]byte
	if _, err := io.ReadFull(conn, length[:]); err != nil {
		return fmt.Errorf("the peer has given no verdict: %w", err)
	}
	if length[0] == 0 {
		return writeErr
	}
	theirs := make([]byte, length[0])
	n, _ := io.ReadFull(conn, theirs)
	return fmt.Errorf("the peer cannot attach: %s", theirs[:n])
}

// readRights reads a message of up to size bytes that carries count descriptors.
func readRights(conn *net.UnixConn, size, count int) (message []byte, fds []int, err error) {
	message, oob := make([]byte, size), make([]byte, unix.CmsgSpace(4*count))
	n, oobn, flags, _, err := conn.ReadMsgUnix(message, oob)
	if err != nil {
		return nil, nil, fmt.Errorf("the peer has made no offer: %w", err)
	}
	// Whatever does not parse shows as a wrong count.
	controls, _ := unix.ParseSocketControlMessage(oob[:oobn])
	for i := range controls {
		rights, _ := unix.ParseUnixRights(&controls[i])
		fds = append(fds, rights...)
	}
	if len(fds) != count {
		for _, fd := range fds {
			_ = unix.Close(fd)
		}
		err := fmt.Errorf("%d of the peer's %d descriptors have arrived", len(fds), count)
		if flags&unix.MSG_CTRUNC != 0 && len(fds) < count {
			// The kernel drops those that would pass the limit, and reports no error (unix(7)).
			err = fmt.Errorf("%w: %w", err, unix.EMFILE)
		}
		return nil, nil, err
	}
	return message[:n], fds, nil
}

// peerPID returns the process at the other end, or 0 if our PID namespace does not hold it.
func peerPID(conn *net.UnixConn) (int, error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	var credentials *unix.Ucred
	if err := raw.Control(func(fd uintptr) {
		credentials, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	}); err != nil {
		return 0, err
	}
	if err != nil {
		return 0, os.NewSyscallError("getsockopt", err)
	}
	return int(credentials.Pid), nil
}
