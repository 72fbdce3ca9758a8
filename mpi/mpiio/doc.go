// Package mpiio lets the ranks of a communicator share a file, as MPI-IO does.
//
// [Save] writes a distributed array as one of NumPy's .npy files, and [Load] reads it back on any
// number of ranks. For other formats, [Create], [Open] and [OpenFile] return a [File].
//
// # Arrays
//
// In the array calls the file holds a row-major array with the extents global. A rank's block is
// the box of it that begins at start and has the extents of the view. A block may be empty, and
// its start is then ignored. An array without dimensions has one element.
//
// # Elements
//
// An element type must hold no pointers. Elements are stored as they lie in memory, in the
// machine's byte order, with zeros for a struct's padding and blank fields.
//
// # Collectives and errors
//
// All ranks make a collective call in the same order, with the same name, flag, element type, offset
// and global. It gives all of them the same outcome: a bad argument on one rank is an error on each.
// Only the end of a context or the failure of a rank can let it succeed on some and fail on others.
//
// The classes of package mpi, those of io/fs, io.ErrUnexpectedEOF and a syscall.Errno such as ENOSPC
// can be tested with errors.Is on every rank.
//
// The error of a collective names the rank that caused it if that rank is in another process than
// rank 0. Otherwise it gives only the cause. Blocks that overlap in a write, lie outside the array or leave a gap in Save are mpi.ErrArg. Ranks
// that give different names, flags, element types, offsets or extents get mpi.ErrMismatch.
//
// # Shared file systems
//
// Each process resolves a name in its own working directory. If the name does not lead all processes to
// one file, nothing is written, and the error says that the ranks do not share the file system. That
// error is not fs.ErrNotExist. For writing, all processes must see a temporary file that rank 0 makes.
// For reading, and in a directory where no such file can be made, the hosts compare the file's size and
// time of modification. If another job replaces or removes the file while the processes open it, they
// all start again, for at most 16 attempts. They may not notice a name that leads elsewhere for a
// moment and then back to the first file.
//
// On Linux, each process that writes holds a lock on one byte far past the end of the file. That keeps
// an NFS client from widening a write to whole pages, which could overwrite what another host has
// written. The package has not been tested on a network file system.
//
// # How the array calls work
//
// They use two-phase I/O. The array is cut into chunks of up to 1 MiB, each contiguous in the file. Up
// to two processes on each host read or write a share of the chunks, and exchange the pieces with the
// other processes. If the blocks of different processes do not interleave, as with slabs, each process
// writes its own and no data travels.
//
// Within a process, one rank copies straight from the views of all, while a second thread, if there is
// one, writes the previous chunk. A process needs at most 7 MiB of buffers for a call, and a table of
// all ranks' blocks.
//
// [WriteArray] never reads a gap between blocks in order to write it back, so blocks with small gaps
// take many small writes. [ReadArray] reads across the gaps within a chunk.
package mpiio
