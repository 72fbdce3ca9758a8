package rendezvous

import (
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/mpigo/mpigo/internal/handshake"
	"github.com/mpigo/mpigo/transports"
)

// Limits on a Config.
const (
	MinSecret = 16 // bytes
	// MaxProcesses is there because process 0 sends each process a record of every other.
	MaxProcesses = 4096
)

const (
	// maxSilence lets a process take the place of one that has vanished, well within the default
	// launch timeout. One that was only slow loses nothing: it dials again.
	maxSilence = 10 * time.Second
	// pings is how many a process leaves unanswered before it counts as silent.
	pings = 5
)

// Config describes one process's part in a rendezvous.
type Config struct {
	Address            string
	Process, Processes int
	Secret             []byte
	Host               string // names the process in the errors of others
	Encryption         transports.Encryption
	LaunchTimeout      time.Duration // how long the process waits for the others
	PeerTimeout        time.Duration
}

// CheckAddress says why no rendezvous can be at address.
func CheckAddress(address string) error {
	host, port, err := net.SplitHostPort(address)
	if number, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil || number == 0 {
		return fmt.Errorf("%q is not HOST:PORT or [IPV6]:PORT with a port from 1 to 65535", address)
	}
	// A name is waited for, since it may resolve late. This one never will.
	if _, err := netip.ParseAddr(host); err != nil && strings.ContainsAny(host, " \t:/@,'\"`$(){}<>") {
		return fmt.Errorf("%q is neither a host's name nor an IP address", host)
	}
	return nil
}

// silence is how long either end waits for a sign of the other while the rendezvous is open.
func (c *Config) silence() time.Duration { return min(c.PeerTimeout, maxSilence) }

// interval is the time between two pings, and how long an end that leaves waits for the other.
func (c *Config) interval() time.Duration { return c.silence() / pings }

func (c *Config) credentials() handshake.Credentials {
	return handshake.Credentials{
		Secret: c.Secret, Purpose: "rendezvous", Index: c.Process, Timeout: c.silence(), Encryption: c.Encryption,
	}
}

func (c *Config) hello() message {
	return message{Kind: hello, Version: version, Process: c.Process, Processes: c.Processes, Host: c.Host}
}
