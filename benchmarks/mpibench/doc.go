// Command mpibench runs the tests of the OSU Micro-Benchmarks, and others of
// arrays, files and a cluster's links. The C program in ../twin does the same
// work, call for call.
//
//	mpirun-go -n 2 ./benchmarks/mpibench latency -m 8:64K
//
// "mpibench -h" lists the tests and the flags, and docs/benchmarks.md is the
// manual. To add a test, add a row to tests.go and to ../twin/tests.c.
//
// # Point to point
//
//   - latency is half a ping-pong. exchange is Irecv, Isend and WaitAll, on both ranks at once.
//   - bw sends windows of 64 Isends, each answered by one byte. stream is bw with -b multiple, and
//     bw_blocking uses Send and Recv. bibw sends windows both ways at once, without the answer.
//     The time of a stream is the inverse of the message rate of all pairs and directions together.
//   - multi_lat and mbw_mr are latency and bw between each rank of the lower half and one of the upper.
//   - The persistent tests start requests from SendInit and RecvInit.
//   - The strided tests send and receive through [mpi.Strided]. Their size is that of the message, where
//     OSU's is that of the buffer with its gaps.
//   - halo is a step on a ring: post two receives, write two faces, send them, wait, and read the two that came.
//     It is the one test that rewrites what it sends and reads what it receives, inside the time. The others,
//     like OSU's, flatter a copy between warm caches.
//
// # Arrays
//
// These move float64, and their size is that of one message: 8n bytes for column and 8n² for the rest, with
// n from 2. A face of a 128³ array is thus -sizes 128K. Views, and the twin's datatypes, are made before the clock starts.
//
//   - face_x, face_y and face_z are half a ping-pong from the first face of an n³ array to the last. The x face is
//     contiguous, the y face is n rows, and the z face is n² single elements.
//   - column is the same, from the first column of an n² matrix to the last.
//   - transpose is an AlltoallView on a matrix of which each rank has n rows. A tile is sent by rows and received by columns.
//   - halo_3d is a NeighborAlltoallView of the six faces of an n³ block, on a periodic grid.
//
// # One-sided
//
// As by OSU's defaults, each size has a new window from AllocWin. Rank 0, the origin, takes a shared lock before the clock
// starts, and flushes after each operation or window of 64. Only its time counts, while rank 1 waits in a barrier.
// get_bw uses Iget and WaitAll. put_bibw has both ranks put, and ends each window with a fence. acc_latency adds float64.
// fop_latency and cas_latency count up one int64, and have no size.
//
// # Collectives
//
// Each call is timed alone, after a barrier, and averaged over the ranks. The size is that of one rank's block, but in a
// reduction that of a rank's whole contribution. Reductions are sums of float64. The forms with v and w have equal
// parts, and w stands for the calls on views. The neighbourhood is a ring.
//
// A non-blocking test times start and wait, and then the same with that much work between them. The work is a loop that
// reads the clock, or Comm.Sleep in a simulation. It touches no memory and never tests the request. The overlap is
// 100 × (1 − (overall − compute) / pure), or 0 if that is negative.
//
// # Files, links and start-up
//
// file_write has each rank write a block of the given size to one file, by a collective, and then syncs the file. Its
// bandwidth is that of all ranks together. The file is hidden and temporary.
//
// all_pairs times a message and an empty reply, at most 100,000 times. Each host is in one pair at a time. Then the
// slowest links are timed again one at a time, at most 16 for each host, and those times replace the first.
//
// init counts from the initialisation of package main to the rank's body, which leaves out the start of Go's runtime.
// The twin times MPI_Init. Only whole launches, timed from outside as ../compare does, compare fairly.
//
// # Differences from OSU
//
//   - Ping-pongs, streams and one-sided tests read the clock around the whole loop, because a read takes longer than some
//     operations. -c and the percentiles of -z time each iteration, so compare those times only with each other.
//   - Wrong data ends the job, and is not a line marked Fail. The window is always 64.
//   - A single test that would pass the memory limit is refused, not shortened.
//   - The tests of calls that mpigo lacks are absent: persistent collectives, neighbor_allgatherv and get_acc_latency.
//     So are hello, latency_mt, latency_mp and the two of congestion.
//
// The default iterations, which fall above 8 KiB, and the default sizes are in test.go. With -t a trial chooses
// at least 3 iterations, and is also the warm-up. The first size then runs twice, and the second run counts.
//
// # Other forms
//
// "mpibench TEST BYTES ITERATIONS" prints one line with the slowest rank's time, and nothing of the conditions. It warms
// up with a tenth of the iterations, and runs blocking collectives back to back.
//
// "mpibench -serve SOCKET" is for ../compare. Every rank connects to that Unix socket, runs each command line that it
// reads, and answers with its output and an empty line. Between lines the ranks sleep in the kernel.
package main
