package mpi_test

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpiio"
)

// simulatedSteps are those that a simulated fault run has beside faultSteps.
var simulatedSteps = []faultStep{
	{"locks", false, func(s stage) error { return s.onWindow(s.addUnderLock) }},
	{"Accumulate", false, func(s stage) error { return s.onWindow(s.accumulate) }},
	{"Save and Load", false, stage.saveAndLoad},
	{"Create", true, stage.createAndRead},
	{"Exchange", false, func(s stage) error {
		left, right := neighbours(s.Comm)
		got, err := mpi.Exchange(s.Comm, map[int][]int32{right: s.own(1)})
		in := s.room(1)
		copy(in, got[left])
		return judged(err, in, func(i int) int32 { return s.of(left, i) })
	}},
	{"AnySource", true, stage.gatherFromAnySource},
}

// onWindow has each rank add its data to the root's part, which must then hold the sum.
func (s stage) onWindow(add func(*mpi.Win[int32]) error) error {
	w, err := mpi.AllocWin[int32](s.Comm, s.n)
	if err != nil {
		return err
	}
	sum := s.room(1)
	if err = cmp.Or(add(w), w.Fence()); err == nil {
		err = judged(w.Get(sum, s.root(), 0), sum, s.total)
	}
	return cmp.Or(err, w.Free())
}

func (s stage) accumulate(w *mpi.Win[int32]) error {
	return w.Accumulate(s.own(1), s.root(), 0, mpi.Sum)
}

// addUnderLock marks the part while it writes. Nobody who gets the lock may see that, even if the writer has failed.
func (s stage) addUnderLock(w *mpi.Win[int32]) (err error) {
	const mark = -1 << 31
	if err := w.Lock(s.root()); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, w.Unlock(s.root())) }()
	sum := s.room(1)
	if err := w.Get(sum, s.root(), 0); err != nil {
		return err
	}
	if sum[0] == mark {
		// The writer may have lived, and met an error. Then so does this rank.
		return cmp.Or(w.Flush(s.root()), fmt.Errorf("wrong data: rank %d has the lock of a part that is half written", s.Rank()))
	}
	for i := range sum {
		sum[i] += s.of(s.Rank(), i)
	}
	if err := cmp.Or(w.Put([]int32{mark}, s.root(), 0), w.Flush(s.root())); err != nil {
		return err
	}
	return w.Put(sum, s.root(), 0)
}

func (s stage) file() string { return filepath.Join(s.dir, fmt.Sprint(s.salt)) }

// saveAndLoad writes a row for each rank, and reads the next rank's.
func (s stage) saveAndLoad() error {
	_, right := neighbours(s.Comm)
	global, in := []int{s.Size(), s.n}, s.room(1)
	if err := mpiio.Save(s.Comm, s.file(), mpi.ViewOf(s.own(1), 1, s.n), global, []int{s.Rank(), 0}); err != nil {
		return err
	}
	err := mpiio.Load(s.Comm, s.file(), mpi.ViewOf(in, 1, s.n), global, []int{right, 0})
	return judged(err, in, func(i int) int32 { return s.of(right, i) })
}

func (s stage) createAndRead() error {
	f, err := mpiio.Create(s.Comm, s.file())
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := cmp.Or(errorOf(mpiio.WriteOrdered(f, s.own(1), 0)), f.Close()); err != nil {
		return err
	}
	if f, err = mpiio.Open(s.Comm, s.file()); err != nil {
		return err
	}
	defer f.Discard()
	in := s.room(s.Size())
	return cmp.Or(s.judgedBlocks(mpiio.ReadAt(f, in, 0), in, 0), f.Close())
}

func (s stage) gatherFromAnySource() error {
	const tag = 1000 // above any salt, which is the tag of a ring
	sent, in := mpi.Issend(s.Comm, s.own(1), s.root(), tag), s.room(1)
	var err error
	for i := 0; s.Rank() == s.root() && i < s.Size() && err == nil; i++ {
		var status mpi.Status
		status, err = mpi.Recv(s.Comm, in, mpi.AnySource, tag)
		err = judged(err, in, func(i int) int32 { return s.of(status.Source, i) })
	}
	if err != nil {
		sent.Cancel()
	}
	if err := cmp.Or(err, errorOf(sent.Wait())); err != nil {
		return err
	}
	return s.Barrier() // or the root could take a message of the next step
}
