package daemons

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/launch/routed"
	"github.com/mpigo/mpigo/internal/pace"
)

// A Tree is one member's place among a job's daemons. The launcher hears of a
// daemon that cannot be started as [routed.Lost].
type Tree struct {
	*routed.Router
	invitation
	self  file // mpirun-go, if it is to be copied
	files []file

	cancel context.CancelFunc
	tasks  sync.WaitGroup
}

// Start is called by the launcher. It returns at once, while the daemons are
// started and each gets a copy of the files at paths.
func Start(plan Plan, paths []string, deliver func(routed.Message)) (*Tree, error) {
	if err := plan.checkLogins(); err != nil {
		return nil, err
	}
	launcher, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("cannot find mpirun-go itself: %w", err)
	}
	t := &Tree{invitation: invitation{Plan: plan, Launcher: launcher}}
	if err := t.open(paths); err != nil {
		return nil, err
	}
	for _, f := range t.files {
		t.Files = append(t.Files, f.fileHeader)
	}
	t.grow(adoption{Member: routed.Root}, deliver)
	return t, nil
}

func (t *Tree) open(paths []string) (err error) {
	if t.Preload {
		var self string
		self, err = os.Executable()
		if err == nil {
			t.self, err = openFile(self)
		}
	}
	t.files = make([]file, len(paths))
	for i := 0; i < len(paths) && err == nil; i++ {
		t.files[i], err = openFile(paths[i])
	}
	if err != nil {
		t.closeFiles()
		return fmt.Errorf("cannot copy to other hosts: %w", err)
	}
	return nil
}

func (t *Tree) closeFiles() {
	for _, f := range append(t.files, t.self) {
		_ = f.content.Close() // it was only read, or never opened
	}
}

// Copies returns where this host has the files that were given to Start.
func (t *Tree) Copies() (paths []string) {
	for _, f := range t.files {
		paths = append(paths, f.content.Name())
	}
	return paths
}

// grow takes a place in the tree, and sees to the children.
func (t *Tree) grow(place adoption, deliver func(routed.Message)) {
	t.Router = routed.NewRouter(t.Shape(), place.Member, t.PeerTimeout, deliver)
	var ctx context.Context
	ctx, t.cancel = context.WithCancel(context.Background())
	switch {
	case !t.Agent.Central:
		for _, b := range t.Branches() {
			t.tasks.Go(func() { t.runAgents(ctx, []login{{members: []int{b.Child}}}) })
		}
	case place.Member == routed.Root:
		t.tasks.Go(func() { t.runAgents(ctx, t.allLogins()) })
	default:
		t.tasks.Go(func() { t.adopt(ctx, place.Contacts) })
	}
}

// runAgents runs the agents of logins, from their start to their end.
func (t *Tree) runAgents(ctx context.Context, logins []login) {
	var starting, stopping sync.WaitGroup
	started := make([]*collector, len(logins))
	for i, l := range logins {
		starting.Go(func() { started[i] = t.logIn(ctx, l) })
	}
	starting.Wait()
	if !slices.Contains(started, nil) {
		contacts := make(map[int]contact)
		for _, c := range started {
			maps.Copy(contacts, c.contacts)
		}
		t.adopt(ctx, contacts)
	}
	for _, c := range started {
		if c != nil {
			stopping.Go(func() { c.agent.stop(pace.Grace.Of(grace)) })
		}
	}
	stopping.Wait()
}

// adopt connects to those children that have a contact, and returns when their connections have ended.
func (t *Tree) adopt(ctx context.Context, contacts map[int]contact) {
	var children sync.WaitGroup
	for _, b := range t.Branches() {
		child, found := contacts[b.Child]
		if !found {
			continue
		}
		place := adoption{b.Child, make(map[int]contact)}
		for m := range b.Members.EachSet() {
			if c, found := contacts[int(m)]; found && int(m) != b.Child {
				place.Contacts[int(m)] = c
			}
		}
		children.Go(func() {
			if conn, err := t.dial(ctx, child, place); err != nil {
				t.giveUp(b.Child, err)
			} else {
				<-t.Attach(b.Child, conn)
			}
		})
	}
	children.Wait()
}

func (t *Tree) giveUp(member int, reason error) {
	t.Send(routed.Root, routed.Lost{Member: member, Reason: "cannot start its daemon: " + fault.Advise(reason).Error()})
}

// Close dismisses the daemons below this member, and waits while they clean up.
func (t *Tree) Close() {
	t.cancel()
	t.Router.Close()
	t.tasks.Wait()
	t.closeFiles()
}
