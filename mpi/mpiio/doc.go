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
package mpiio
