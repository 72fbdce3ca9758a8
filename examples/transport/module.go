package main

import (
	"bufio"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/mpigo/mpigo/transports"
)

const eagerLimit = 64 << 10

// unixTransport connects each pair of processes on a host by two sockets, one
// for each direction.
type unixTransport struct{}

func (unixTransport) Name() string { return "unix" }

func (unixTransport) Open(config transports.Config) ([]transports.Module, error) {
	dir, err := os.MkdirTemp("", "unix")
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", filepath.Join(dir, "socket"))
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	m := &module{Config: config, dir: dir, listener: listener}
	m.open, m.close = context.WithCancel(context.Background())
	for range config.Processes {
		m.endpoints = append(m.endpoints, newEndpoint(m.open))
	}
	m.goroutines.Go(m.accept)
	return []transports.Module{m}, nil
}

type module struct {
	transports.Config
	dir        string
	listener   net.Listener
	open       context.Context // ends with Close, and closes every connection
	close      context.CancelFunc
	endpoints  []*endpoint // by process
	goroutines sync.WaitGroup
}

func (*module) Info() transports.Info {
	return transports.Info{Exclusivity: transports.ExclusivityTCP + 1, Latency: 50, EagerLimit: eagerLimit}
}

func (m *module) Card() []byte { return []byte(m.listener.Addr().String()) }

func (m *module) AddProcs(_ context.Context, peers []transports.Proc) (transports.Reach, error) {
	reach := transports.NewReach(len(peers))
	for i, peer := range peers {
		if peer.Index == m.Process || peer.Host != m.Host || len(peer.Cards) == 0 {
			reach.Decline(i, errors.New("not another process of this host with this transport"))
		} else if conn, err := m.dial(string(peer.Cards[0])); err != nil {
			reach.Decline(i, err)
		} else {
			m.goroutines.Go(func() { m.serve(peer.Index, conn, func(e *endpoint) { e.transmit(conn) }) })
			reach.Accept(i, m.endpoints[peer.Index])
		}
	}
	return reach, nil
}

// DelProcs leaves the connections to Close, which follows it.
func (*module) DelProcs([]transports.Endpoint) {}

func (m *module) Close() error {
	m.close()
	err := m.listener.Close()
	m.goroutines.Wait()
	return errors.Join(err, os.RemoveAll(m.dir))
}

// own has conn closed with the module, or if the handshake takes too long before it calls
// done. The timeout is counted in ticks, so time for which the job was stopped costs only one.
func (m *module) own(conn net.Conn) (done func()) {
	const ticks = 10
	shaken := make(chan struct{})
	m.goroutines.Go(func() {
		defer conn.Close() //nolint:errcheck // whoever uses it finds out
		for range ticks {
			select {
			case <-time.After(m.Timeout / ticks):
			case <-shaken:
				<-m.open.Done()
				return
			case <-m.open.Done():
				return
			}
		}
	})
	return func() { close(shaken) }
}

// An answer is what a dialler says to the listener's challenge.
type answer struct {
	Process int64
	Proof   [sha256.Size]byte
}

func (m *module) answer(challenge []byte, process int64) answer {
	mac := hmac.New(sha256.New, m.Secret)
	mac.Write(binary.LittleEndian.AppendUint64(challenge, uint64(process)))
	return answer{process, [sha256.Size]byte(mac.Sum(nil))}
}

func (m *module) dial(path string) (net.Conn, error) {
	conn, err := net.Dial("unix", path) // which never waits for the listener
	if err != nil {
		return nil, err
	}
	defer m.own(conn)()
	challenge := make([]byte, sha256.Size)
	_, err = io.ReadFull(conn, challenge)
	if err == nil {
		err = binary.Write(conn, binary.LittleEndian, m.answer(challenge, int64(m.Process)))
	}
	if err == nil {
		_, err = io.ReadFull(conn, make([]byte, 1)) // the listener's welcome
	}
	return conn, err
}

func (m *module) accept() {
	for {
		conn, err := m.listener.Accept()
		if err != nil {
			return
		}
		m.goroutines.Go(func() {
			if process, trusted := m.challenge(conn); trusted {
				m.serve(process, conn, func(e *endpoint) { e.end(receive(bufio.NewReader(conn), m.Sink.From(process))) })
			}
			_ = conn.Close()
		})
	}
}

func (m *module) challenge(conn net.Conn) (process int, trusted bool) {
	challenge := make([]byte, sha256.Size)
	_, _ = rand.Read(challenge) // it never fails
	defer m.own(conn)()
	_, err := conn.Write(challenge)
	var got answer
	if err != nil || binary.Read(conn, binary.LittleEndian, &got) != nil {
		return 0, false
	}
	if want := m.answer(challenge, got.Process); !hmac.Equal(got.Proof[:], want.Proof[:]) {
		return 0, false
	}
	_, err = conn.Write([]byte{1})
	return int(got.Process), err == nil
}

// serve runs one direction of the traffic with a peer. The end of either ends
// both and loses the peer, unless this module's own Close is the reason.
func (m *module) serve(process int, conn net.Conn, direction func(*endpoint)) {
	e := m.endpoints[process]
	m.goroutines.Go(func() {
		<-e.alive.Done()
		_ = conn.Close()
	})
	direction(e)
	if m.open.Err() == nil {
		m.Sink.From(process).Lost(context.Cause(e.alive))
	}
}
