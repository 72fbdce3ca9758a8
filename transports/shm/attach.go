//go:build linux

package shm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"

	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/abstract"
	"github.com/mpigo/mpigo/internal/memfd"
)

// An offer is what each side sends after the handshake, along with the
// descriptors of its segment and its doorbell.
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

// attach maps both directions over the pair's connection, which it makes unless the peer
// has called. After an error it leaves nothing behind.
func (p *peer) attach(conn *net.UnixConn) (err error) {
	if conn == nil {
		if conn, err = p.connect(); err != nil {
			return err
		}
	}
	p.conn = conn
	err = p.module.converse(p.ctx, conn, func(ctx context.Context, owner *unix.Ucred) error {
		p.cpu.PID = int(owner.Pid)
		err := p.exchangeOffers(ctx)
		if err != nil {
			_ = writeVerdict(conn, err) // it may be the peer that has failed
		}
		return err
	})
	if err != nil {
		p.cookie.clear()
		if p.bell.fd >= 0 {
			p.bell.close()
		}
		for _, b := range p.mappings {
			b.unmap()
		}
	}
	return err
}

// exchangeOffers takes three turns, of which each begins with a verdict on all so far: the lower
// process's offer, the higher's, and the lower's verdict alone. Linux limits the descriptors that
// a user has in flight, and in this order those that are in flight never wait for others.
func (p *peer) exchangeOffers(ctx context.Context) error {
	m := p.module
	ours := offer{Senders: uint32(m.senders), FIFO: uint32(p.fifo)}
	m.reserve.spend(peerSize(m.senders))
	if err := m.segment.allocateFIFO(geometryFor(m.senders), p.fifo); err != nil {
		return fmt.Errorf("no memory to share: %w", err)
	}
	if m.singleCopy {
		yama.admit(p.cpu.PID)
		ours.Cookie, ours.Nonce = p.cookie.set()
	}
	if !p.lower() {
		if err := readVerdict(p.conn); err != nil {
			return err
		}
		if err := p.takeOffer(ours); err != nil {
			return err
		}
	}
	// A peer that has refused and hung up fails the writes, but has left its reason.
	sendErr := p.sendOffer(ctx, ours)
	if sendErr != nil && !p.hungUp() {
		return sendErr
	}
	if err := cmp.Or(readVerdict(p.conn), sendErr); err != nil || !p.lower() {
		return err
	}
	if err := p.takeOffer(ours); err != nil {
		return err
	}
	return writeVerdict(p.conn, nil)
}

// sendOffer waits while too many descriptors are in flight. They may be another program's, so it
// gives up, and does so before the waiting peer would be taken for silent.
func (p *peer) sendOffer(ctx context.Context, ours offer) error {
	if err := writeVerdict(p.conn, nil); err != nil {
		return err
	}
	message, _ := binary.Append(nil, binary.NativeEndian, ours) // an offer has a fixed size
	return abstract.WriteRights(ctx, p.conn, p.module.config.Timeout/2, message, int(p.module.segment.File), p.module.bell.fd)
}

// takeOffer waits for the peer's offer, maps both directions and tries single copy.
func (p *peer) takeOffer(ours offer) error {
	raw, _ := p.conn.SyscallConn() // it fails only for a nil connection
	// A connection that has failed says so when it is read.
	_ = raw.Read(func(uintptr) bool { return abstract.Polls(p.conn, unix.POLLIN) })
	theirs, err := p.mapOffer(ours)
	if err == nil && p.module.singleCopy {
		p.memory = remote{pid: p.cpu.PID, cookie: theirs.Cookie, nonce: theirs.Nonce}.probe()
		p.writer.enabled.Store(guardsFit && p.memory.cookie != 0)
	}
	return err
}

// mapOffer reads an offer that has arrived. Peers take turns, so that the module
// has the descriptor of one other segment at most.
func (p *peer) mapOffer(ours offer) (theirs offer, err error) {
	m := p.module
	m.offerMu.Lock()
	defer m.offerMu.Unlock()
	message, fds, err := abstract.ReadRights(p.conn, binary.Size(offer{}), 2)
	switch {
	case err != nil:
		return offer{}, fmt.Errorf("the peer has made no offer: %w", err)
	case fds == nil && bytes.HasPrefix(message, []byte{refused}): // the peer could not send its offer
		return offer{}, readVerdict(io.MultiReader(bytes.NewReader(message), p.conn))
	case fds == nil:
		return offer{}, errors.New("0 of the peer's 2 descriptors have arrived")
	}
	segment := segment{memfd.File(fds[0])}
	defer segment.Close()
	p.bell.fd = fds[1]
	theirs, err = parseOffer(message, m.config.Processes)
	if err != nil {
		return offer{}, err
	}
	if err := segment.check(int(theirs.Senders)); err != nil {
		return offer{}, err
	}

	page, err := segment.mapControlPage()
	if err != nil {
		return offer{}, err
	}
	p.mappings = append(p.mappings, page)
	p.bell.armed = &page.controlPage().armed
	p.localBit, p.remoteBit = m.control.bit(ours.FIFO), page.controlPage().bit(theirs.FIFO)
	if err := p.mapFIFO(segment, theirs, p.out.init); err != nil {
		return offer{}, err
	}
	return theirs, p.mapFIFO(m.segment, ours, p.in.init)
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
