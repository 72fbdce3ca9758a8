package draft

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/mpigo/mpigo/internal/filelock"
)

const prefix = ".mpigo-draft-"

// A label is what a draft's name says: digests of its writer's host and of its target's name.
// Digests keep the name short, however long the target's is.
type label struct{ host, target string }

func labelOf(target string) label {
	host, _ := os.Hostname() // without one, all such hosts count as one
	digest := func(s string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(s))) }
	return label{digest(host), digest(target)}
}

func (l label) name(random string) string { return prefix + l.host + "-" + l.target + "-" + random }

func parseName(name string) (l label, isDraft bool) {
	rest, found := strings.CutPrefix(name, prefix)
	if !found {
		return l, false
	}
	parts := strings.Split(rest, "-")
	if len(parts) != 3 {
		return l, false
	}
	return label{parts[0], parts[1]}, true
}

// sweep removes the drafts in dir whose writers have died. It does what it can, and reports nothing.
func sweep(dir string, own label) {
	if skipped.skip(dir) {
		return
	}
	list, err := os.Open(cmp.Or(dir, "."))
	if err != nil {
		return
	}
	defer list.Close() //nolint:errcheck // it was only read
	entries := 0
	for err == nil {
		var names []string
		names, err = list.Readdirnames(entriesPerDraft)
		entries += len(names)
		for _, name := range names {
			if l, isDraft := parseName(name); isDraft {
				removeIfAbandoned(dir+name, l.host == own.host || l.target == own.target)
			}
		}
	}
	skipped.set(dir, entries/entriesPerDraft)
}

// maxIdle is the time without a write after which a draft whose lock cannot be trusted counts as abandoned.
const maxIdle = 24 * time.Hour

// removeIfAbandoned trusts a free lock only if the draft is related: it is from this host, or is
// about to be superseded. Some network file systems keep each host's locks to itself.
func removeIfAbandoned(path string, related bool) {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	file, err := openToLock(path)
	if err != nil {
		return
	}
	defer file.Close() //nolint:errcheck // it was only locked
	if err := filelock.Exclude(file); err == nil && related || !errors.Is(err, filelock.ErrLocked) && time.Since(info.ModTime()) > maxIdle {
		remove(file)
	}
}

// entriesPerDraft is how many entries of a directory a process reads for each draft, on average.
// Without such a bound, filling a directory would take quadratic time.
const entriesPerDraft = 1024

// skipped holds how many sweeps are yet to be left out in each large directory.
var skipped = skips{left: make(map[string]int)}

type skips struct {
	mu   sync.Mutex
	left map[string]int
}

func (s *skips) skip(dir string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.left[dir] == 0 {
		delete(s.left, dir)
		return false
	}
	s.left[dir]--
	return true
}

func (s *skips) set(dir string, count int) {
	if count > 0 {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.left[dir] = count
	}
}
