package mpiio_test

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"log"
	"os"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpiio"
)

// These examples stand in for the parts of MPI-IO that docs/from-mpi.md lists as absent.

// written has two ranks write a new file, and returns its contents.
func written(write func(world *mpi.Comm, f *mpiio.File) error) []byte {
	name, remove := scratch("data")
	defer remove()
	run(2, func(world *mpi.Comm) error {
		f, err := mpiio.Create(world, name)
		if err != nil {
			return err
		}
		defer f.Discard()
		if err := write(world, f); err != nil {
			return err
		}
		return f.Close()
	})
	contents, err := os.ReadFile(name)
	if err != nil {
		log.Panic(err)
	}
	return contents
}

// In place of an individual file pointer or a file view, compute the offsets. Here the ranks alternate.
func Example_filePointer() {
	fmt.Printf("%s\n", written(func(world *mpi.Comm, f *mpiio.File) error {
		for offset := world.Rank(); offset < 6; offset += world.Size() {
			if err := mpiio.WriteAt(f, []byte{"ab"[world.Rank()]}, int64(offset)); err != nil {
				return err
			}
		}
		return nil
	}))
	// Output: ababab
}

// In place of the shared file pointer, keep the offset in a window.
func Example_sharedFilePointer() {
	fmt.Printf("%s\n", written(func(world *mpi.Comm, f *mpiio.File) error {
		pointer, err := mpi.AllocWin[int64](world, 1)
		if err != nil {
			return err
		}
		record := []byte("done;")
		offset, err := pointer.FetchAndOp(int64(len(record)), 0, 0, mpi.Sum)
		if err != nil {
			return err
		}
		return cmp.Or(mpiio.WriteAt(f, record, offset), pointer.Free())
	}))
	// Output: done;done;
}

// In place of a non-blocking or split call, make the blocking call in Go. A file has its own
// communicator, so the rank may make other collectives meanwhile.
func Example_nonblocking() {
	fmt.Printf("%s\n", written(func(world *mpi.Comm, f *mpiio.File) error {
		writing := world.Go(func() error {
			_, err := mpiio.WriteOrdered(f, fmt.Append(nil, "rank", world.Rank(), ";"), 0)
			return err
		})
		return cmp.Or(world.Barrier(), mpi.WaitAll(writing))
	}))
	// Output: rank0;rank1;
}

// In place of atomic mode, hold a window's lock around writes that overlap.
// A rank on another host is sure to read them only after File.Sync.
func Example_atomicMode() {
	contents := string(written(func(world *mpi.Comm, f *mpiio.File) error {
		lock, err := mpi.AllocWin[byte](world, 0)
		if err != nil {
			return err
		}
		if err := lock.Lock(0); err != nil {
			return err
		}
		letter := []byte{"ab"[world.Rank()]}
		return cmp.Or(mpiio.WriteAt(f, letter, 0), mpiio.WriteAt(f, letter, 1), lock.Unlock(0), lock.Free())
	}))
	fmt.Println(contents == "aa" || contents == "bb")
	// Output: true
}

// In place of the representation external32, encode the numbers as big-endian.
func Example_external32() {
	fmt.Printf("%d\n", written(func(world *mpi.Comm, f *mpiio.File) error {
		encoded, err := binary.Append(nil, binary.BigEndian, []int32{int32(1 + world.Rank())})
		if err == nil {
			_, err = mpiio.WriteOrdered(f, encoded, 0)
		}
		return err
	}))
	// Output: [0 0 0 1 0 0 0 2]
}

// In place of MPI_File_set_size and MPI_File_delete, one rank calls package os while the file is closed.
func Example_setSize() {
	name, remove := scratch("data")
	defer remove()
	run(2, func(world *mpi.Comm) error {
		f, err := mpiio.Create(world, name)
		if err != nil {
			return err
		}
		if err := f.Close(); err != nil || world.Rank() > 0 {
			return err
		}
		if err := os.Truncate(name, 3); err != nil {
			return err
		}
		contents, err := os.ReadFile(name)
		fmt.Printf("%d\n", contents)
		return cmp.Or(err, os.Remove(name))
	})
	// Output: [0 0 0]
}
