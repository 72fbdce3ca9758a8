package main

// A tuning is one choice of a system's settings.
type tuning struct {
	name     string // empty for the plain one, which every build has
	shm, tcp string // the launcher's flags; empty if the tuning has nothing for that way

	// The flags that are added when each rank has a core, and when not.
	enoughCores, oversubscribed string
}

var ourTuning = tuning{
	shm:         "--ranks-per-process 1 --mca transports shm",
	tcp:         "--ranks-per-process 1 --mca transports tcp",
	enoughCores: "--bind-to core",
}

const (
	openMPIOb1 = "--allow-run-as-root --oversubscribe --mca pml ob1 "
	openMPIShm = openMPIOb1 + "--mca btl self,sm"
	openMPITCP = openMPIOb1 + "--mca btl self,tcp --mca btl_tcp_if_include lo"
	openMPIUCX = "--allow-run-as-root --oversubscribe --mca pml ucx --mca btl self --mca pml_ucx_tls any --mca pml_ucx_devices any "
)

func openMPITuning(name, shm, tcp string) tuning {
	return tuning{name, shm, tcp, "--bind-to core", "--bind-to none --mca mpi_yield_when_idle 1"}
}

// Each of these is the fastest at some sizes.
var openMPITunings = []tuning{
	openMPITuning("", openMPIShm, openMPITCP),
	openMPITuning("UCX", openMPIUCX+"-x UCX_TLS=sm,self", openMPIUCX+"-x UCX_TLS=tcp,self -x UCX_NET_DEVICES=lo"),
	openMPITuning("copy", openMPIShm+" --mca smsc ^cma --mca btl_sm_eager_limit 32768 --mca btl_sm_fbox_size 65536", ""),
}

// MPICH has shared memory of its own, and uses UCX or libfabric on one host only
// under NOLOCAL. The settings of both are given, for a build that has just one.
const (
	mpichShm     = "-genv UCX_TLS sm,self -genv FI_PROVIDER tcp -genv FI_TCP_IFACE lo"
	mpichNoLocal = " -genv MPIR_CVAR_NOLOCAL 1"
	mpichTCP     = "-genv UCX_TLS tcp,self -genv UCX_NET_DEVICES lo -genv FI_PROVIDER tcp -genv FI_TCP_IFACE lo" + mpichNoLocal
)

// Without the throttle a waiting rank spins out its time slice, and a call on an oversubscribed core takes tens of milliseconds.
func mpichTuning(name, shm, tcp string) tuning {
	return tuning{
		name, shm, tcp, "-bind-to core",
		"-genv MPIR_CVAR_CH4_PROGRESS_THROTTLE 1 -genv MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT 1",
	}
}

var mpichTunings = []tuning{
	mpichTuning("", mpichShm, mpichTCP+" -genv MPIR_CVAR_CH4_NETMOD ofi"),
}
