package main

// A tuning is one choice of a system's settings.
type tuning struct {
	name          string // empty for the plain one, which every build has
	shm, tcp, ofi string // the launcher's flags; empty if the tuning has nothing for that way

	// The flags that are added when each rank has a core, and when not.
	enoughCores, oversubscribed string

	oneSided   bool // a peer's tuning is for the one-sided tests, or else for all the others
	earlyFlush bool // over TCP, the flush of a small put returns before the target has the data

	crashesIn []string // tests that are not run with it
}

func (t tuning) crashingIn(tests ...string) tuning {
	t.crashesIn = tests
	return t
}

func (t tuning) forOneSided() tuning {
	t.oneSided = true
	return t
}

func (t tuning) withOFI(flags string) tuning {
	t.ofi = flags
	return t
}

func (t tuning) withEarlyFlush() tuning {
	t.earlyFlush = true
	return t
}

var ourTuning = tuning{
	shm:         "--ranks-per-process 1 --mca transports shm",
	tcp:         "--ranks-per-process 1 --mca transports tcp",
	ofi:         "--ranks-per-process 1 --mca transports ofi --mca ofi_provider tcp;ofi_rxm",
	enoughCores: "--bind-to core",
}

const (
	openMPIOb1    = "--allow-run-as-root --oversubscribe --mca pml ob1 "
	openMPIShm    = openMPIOb1 + "--mca btl self,sm"
	openMPITCP    = openMPIOb1 + "--mca btl self,tcp --mca btl_tcp_if_include lo"
	openMPIUCX    = "--allow-run-as-root --oversubscribe --mca pml ucx --mca btl self --mca pml_ucx_tls any --mca pml_ucx_devices any "
	openMPIUCXTCP = openMPIUCX + "-x UCX_TLS=tcp,self -x UCX_NET_DEVICES=lo"
)

func openMPITuning(name, shm, tcp string) tuning {
	return tuning{
		name: name, shm: shm, tcp: tcp,
		enoughCores: "--bind-to core", oversubscribed: "--bind-to none --mca mpi_yield_when_idle 1",
	}
}

// Each of these is the fastest at some sizes.
var openMPITunings = []tuning{
	openMPITuning("", openMPIShm, openMPITCP),
	openMPITuning("UCX", openMPIUCX+"-x UCX_TLS=sm,self", openMPIUCXTCP),
	openMPITuning("copy", openMPIShm+" --mca smsc ^cma --mca btl_sm_eager_limit 32768 --mca btl_sm_fbox_size 65536", ""),

	// On one host, osc sm and osc rdma share an allocated window whatever the btl is. Only osc ucx can be held to TCP.
	openMPITuning("", openMPIShm+" --mca osc sm", "").forOneSided(),
	openMPITuning("UCX", "", openMPIUCXTCP+" --mca osc ucx --mca osc_ucx_acc_single_intrinsic 1").forOneSided(),
}

// MPICH has shared memory of its own, and uses UCX or libfabric on one host only
// under NOLOCAL. The settings of both are given, for a build that has just one.
const (
	mpichShm     = "-genv UCX_TLS sm,self -genv FI_PROVIDER tcp -genv FI_TCP_IFACE lo"
	mpichNoLocal = " -genv MPIR_CVAR_NOLOCAL 1"
	mpichTCP     = "-genv UCX_TLS tcp,self -genv UCX_NET_DEVICES lo -genv FI_PROVIDER tcp -genv FI_TCP_IFACE lo" + mpichNoLocal
	mpichOFI     = mpichTCP + " -genv MPIR_CVAR_CH4_NETMOD ofi"
	mpichRxM     = mpichOFI + " -genv FI_PROVIDER tcp;ofi_rxm" // the last value counts
)

// Without the throttle a waiting rank spins out its time slice, and a call on an oversubscribed core takes tens of milliseconds.
func mpichTuning(name, shm, tcp string) tuning {
	return tuning{
		name: name, shm: shm, tcp: tcp, enoughCores: "-bind-to core",
		oversubscribed: "-genv MPIR_CVAR_CH4_PROGRESS_THROTTLE 1 -genv MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT 1",
	}
}

var mpichTunings = []tuning{
	mpichTuning("", mpichShm, mpichOFI).withOFI(mpichRxM),

	mpichTuning("", mpichShm, mpichOFI).forOneSided().withEarlyFlush(),
	mpichTuning("dynamic", mpichShm+" -genv MPIR_CVAR_CH4_RMA_ENABLE_DYNAMIC_AM_PROGRESS 1", "").forOneSided(),
	mpichTuning("AM", "", mpichOFI+" -genv MPIR_CVAR_CH4_OFI_ENABLE_RMA 0").forOneSided().crashingIn("put_bw", "get_bw", "put_bibw"), // at 64 KiB, in 5.0.2
	mpichTuning("RxM", "", mpichRxM).forOneSided().withEarlyFlush(),
}
