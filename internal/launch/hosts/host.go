package hosts

import (
	"cmp"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/mpigo/mpigo/internal/bootstrap"
)

const (
	maxHosts = 16384
	maxName  = 255
)

var errTooMany = fmt.Errorf("a job has at most %d hosts", maxHosts)

// A Host is a machine that a job may use.
type Host struct {
	Name, User string // the user may be empty
	// Slots is how many ranks it takes before the next host gets any. Unless it
	// is Stated, 0 stands for one on each core.
	Slots  int
	Stated bool // Slots is a limit too, which only oversubscribing lifts
	Max    int  // a limit that nothing lifts, or 0
}

// Login returns the host as ssh takes it.
func (h Host) Login() string {
	if h.User == "" {
		return h.Name
	}
	return h.User + "@" + h.Name
}

// Key is the same for hosts that are reached by the same login.
func (h Host) Key() string { return h.User + "@" + strings.ToLower(h.Name) }

// parseHost reads [USER@]NAME[:SLOTS]. An IPv6 address needs brackets only before a count.
func parseHost(text string) (h Host, err error) {
	rest := text
	if strings.HasPrefix(text, "+") {
		return h, fmt.Errorf("%.80q is a relative host, which only a rankfile may have; give its name", text)
	}
	if user, after, found := strings.Cut(text, "@"); found {
		h.User, rest = user, after
		if !isWord(user) {
			return h, notAName(user, "user")
		}
	}
	var slots string
	switch inner, bracketed := strings.CutPrefix(rest, "["); {
	case isAddress(rest):
		h.Name = rest
	case bracketed:
		address, after, closed := strings.Cut(inner, "]")
		slots, h.Stated = strings.CutPrefix(after, ":")
		h.Name = address
		if !closed || !isAddress(address) || after != "" && !h.Stated {
			return h, fmt.Errorf("%.80q is not [ADDRESS] or [ADDRESS]:SLOTS", rest)
		}
	default:
		h.Name, slots, h.Stated = strings.Cut(rest, ":")
		if !isWord(h.Name) {
			return h, notAName(cmp.Or(h.Name, text), "host")
		}
	}
	if h.Stated {
		h.Slots, err = parseSlots(slots)
	}
	return h, err
}

// isWord admits nothing that ssh could take for an option, or a shell for syntax.
func isWord(text string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	return text != "" && len(text) <= maxName && text[0] != '-' && strings.Trim(text, allowed) == ""
}

func notAName(text, kind string) error {
	return fmt.Errorf(`%.80q is not a %s name, which has 1 to %d letters, digits, ".", "_" and "-", and does not start with "-"`,
		text, kind, maxName)
}

func isAddress(text string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && (address.Zone() == "" || isWord(address.Zone()))
}

func parseSlots(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 || n > bootstrap.MaxRanks {
		return 0, fmt.Errorf("%.80q is not a number of slots from 0 to %d", text, bootstrap.MaxRanks)
	}
	return n, nil
}

func (h *Host) absorb(other Host) error {
	if h.User != "" && other.User != "" && h.User != other.User {
		return fmt.Errorf("%s is named with two users, %s and %s", h.Name, h.User, other.User)
	}
	h.User = cmp.Or(h.User, other.User)
	h.Slots = min(h.least()+other.least(), bootstrap.MaxRanks)
	h.Stated = h.Stated && other.Stated
	if h.Max > 0 && other.Max > 0 {
		h.Max = min(h.Max+other.Max, bootstrap.MaxRanks)
	} else {
		h.Max = 0
	}
	return nil
}

// least returns the slots that a host has, whatever its cores.
func (h Host) least() int {
	if h.Stated {
		return h.Slots
	}
	return max(h.Slots, 1)
}
