// Package mpi is a message-passing library whose ranks are goroutines.
//
// A program gives [Main] the function that every rank runs, and is started with
// mpirun-go or by itself. [Run] runs a whole job inside another program.
//
//	func main() {
//		mpi.Main(func(world *mpi.Comm) error {
//			total, err := mpi.AllreduceValue(world, world.Rank(), mpi.Sum)
//			if err == nil && world.Rank() == 0 {
//				fmt.Println(total)
//			}
//			return err
//		})
//	}
//
// The ranks of one process share its package variables, including the state of
// math/rand's top-level functions. Keep a rank's state in its body.
//
// # Buffers and values
//
// The slice forms, such as [Send] and [Allreduce], move memory as it is and
// allocate nothing when buffers are reused. Their element type is any type
// without pointers. Two element types match when they hold the same kinds and
// sizes of number at the same offsets, whatever their names. Empty and nil
// slices are valid, and an empty message matches any type.
//
// The value forms, such as [SendValue] and [AllreduceValue], take any Go value
// and allocate the result, which is always the receiver's own copy. Values
// without pointers, and slices of them, go as memory, and the rest are encoded.
// The copy is reflect.DeepEqual to the original, with the same float bits, nils and
// time zones, and shares memory where the original does. The types on both sides
// must match in field names and kinds. A type with GobEncode or MarshalBinary is
// sent by that method, and a named type in an interface must have been given to
// gob.Register. What cannot be copied, such as an unexported field or a func, is
// refused with [ErrType].
//
// A [View] names some elements of a slice, such as a column or the face of an array.
// [SendView] and its kin move those without a packed copy.
//
// # Collectives
//
// Lengths must match exactly between ranks. To work in place, pass the same slice
// twice, or the rank's own block of the larger one; any other overlap is
// [ErrBuffer]. The v-forms, such as [Alltoallv], take a slice for each rank, which
// [Parts] can cut from one buffer. Every slice form has a non-blocking twin; see
// [Comm.Ibarrier].
//
// On a communicator from [Comm.Cart] or [Comm.Graph], [NeighborAlltoall] and its kin
// involve only each rank's neighbours. [Exchange] sends to ranks that do not expect it.
//
// # Windows
//
// A [Win] lets ranks read, write and atomically update each other's memory while its
// owner does something else. Package mpiio has parallel files and checkpoints.
//
// # Faults
//
// A rank that returns an error or panics ends the job, unless that has
// [WithRecovery]. When every rank is blocked and nothing has moved for a few seconds,
// a report of what each waits for is logged; see [WithLogger]. The job ends with
// [ErrDeadlock] only if it is proved that it cannot go on, or under the parameter
// deadlock=abort. [Comm.Report] describes a job at any time.
//
// # Concurrency and errors
//
// Any goroutine may call anything at any time. The collectives of one
// communicator must be started in the same order on every rank. Misuse returns
// an error that wraps one of the Err variables; it never panics. Where this
// documentation is silent, the MPI 4.1 standard gives the meaning.
package mpi
