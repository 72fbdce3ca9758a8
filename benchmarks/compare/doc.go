// Command compare runs ../mpibench and its C twin side by side, and prints our
// time over the fastest peer's. Run it inside the module, on a quiet machine:
//
//	go run ./benchmarks/compare
//
// The peers are Open MPI and MPICH, from PATH or from -openmpi and -mpich.
// docs/benchmarks.md is the manual, and gives the method.
//
// # The output
//
// A way is how our ranks are connected. The peers use TCP on loopback where we do, and otherwise their shared memory.
// A time is the median of a system's runs, and a peer's is that of its fastest setting. A ratio comes from adjacent runs,
// so it need not be the quotient of the times shown. Fewer than 6 rounds give no interval. The printed table also has the
// target from rows.go, with "?" if the interval allows the other answer. A missed target does not change the exit status.
//
// The tests of arrays are also held against our own -packed, since a view should never be slower than packing by hand.
// For the sweep, a curve's largest jump is the step between neighbouring sizes at which our time rose most beyond the
// growth in size, or fell most.
//
// Rows of 16 ranks or more skip every other launch, as the peers take seconds to start them. So do the launch row and
// NAS CG, where each run is a launch. A system's first run of each test is discarded.
//
// With -baseline, each checkout's own programs are built, so the other's mpibench must have -serve. A test that it
// lacks gets no ratio. "-baseline ." shows the noise of the method.
//
// # The peers' settings
//
// tunings.go has the flags, and report.html repeats them. Processes are bound to cores if there is one for each rank.
// Otherwise the peers are told to yield when idle. A named setting that fails, as in a build without UCX, is left out
// with a notice.
//
// Open MPI runs with ob1, with UCX, and as "copy", which is ob1 with eager messages to 32 KiB and without
// process_vm_readv. MPICH runs with its own shared memory, and with libfabric's tcp provider. MPICH through UCX or without
// process_vm_readv is not run, as it beats none of these.
//
// The one-sided tests have settings of their own. On one host, Open MPI's osc sm and osc rdma put an allocated window in
// shared memory even with "--mca btl self,tcp", so the TCP rows use osc ucx. In shared memory, osc rdma and osc ucx are no
// faster than osc sm. With libfabric's RMA, MPICH's target does not answer an 8-byte put, and MPI_Win_flush returns before
// the data is in the window, although MPI requires it to wait. Our Flush waits. The row put_latency/tcp/8/delivered is
// therefore held only against the settings whose flush does.
//
// These are the calls of sendto, sendmsg and writev for each operation and its flush, by the origin and by the target.
// They are from "strace -f -c" around each rank of "twin TEST -i 500 -x 0", with Open MPI 5.0.11 and MPICH 5.0.2.
//
//	setting for TCP               8 B put   1 MiB put   8 B get   fetch and add
//	Open MPI, osc sm or osc rdma  0, 0      0, 0        0, 0      0, 0
//	Open MPI, UCX                 2, 2      2, 2        2, 2      2, 2
//	MPICH                         1, 0      1, 1        1, 1      2, 2
//	MPICH, AM                     1, 1      65, 1       1, 1      1, 1
//	MPICH, RxM                    1, 0      1, 1        1, 1      1, 1
package main
