//go:build linux

package shm

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/abstract"
	"github.com/mpigo/mpigo/internal/pace"
	"github.com/mpigo/mpigo/transports"
)

// roleVariable makes the test binary process 1 of its parent's job.
const roleVariable = "SHM_TEST_ROLE"

// brief is a timeout for the tests that sit it out.
var brief = pace.Brief(time.Second)

// A report is how the wire-up went for a child.
type report struct {
	Declined    string
	ReadsMemory bool
}

// A child is a real process that answers each frame and each stream in kind.
type child struct {
	*exec.Cmd
	in  io.WriteCloser
	out *json.Decoder
}

func spawn(t testing.TB, role string, attributes *syscall.SysProcAttr) *child {
	c := &child{Cmd: exec.Command(os.Args[0], "-test.run=^TestChild$")}
	c.Env, c.Stderr, c.SysProcAttr = append(os.Environ(), roleVariable+"="+role), os.Stderr, attributes
	var err error
	c.in, err = c.StdinPipe()
	require.NoError(t, err)
	out, err := c.StdoutPipe()
	require.NoError(t, err)
	c.out = json.NewDecoder(out)
	err = c.Start()
	if err != nil && attributes != nil {
		t.Skipf("this system grants no namespace: %v", err)
	}
	require.NoError(t, err)
	t.Cleanup(func() {
		_ = c.Process.Kill()
		_ = c.Wait()
	})
	return c
}

// wire has p and the child add each other.
func (c *child) wire(t testing.TB, p *process) {
	procs := []transports.Proc{p.proc(), {}}
	require.NoError(t, c.out.Decode(&procs[1]))
	require.NoError(t, json.NewEncoder(c.in).Encode(procs))
	p.add(t, procs)
}

// join also attaches them, and returns how that went for the child.
func (c *child) join(t testing.TB, p *process) (r report) {
	c.wire(t, p)
	p.attachAll(t)
	require.NoError(t, c.out.Decode(&r))
	return r
}

func TestChild(t *testing.T) {
	role, timeout := os.Getenv(roleVariable), never
	in, out := bufio.NewReader(os.Stdin), json.NewEncoder(os.Stdout)
	switch role {
	case "":
		t.Skip("other tests run this in a process of its own")
	case "job":
		job, procs := openJob(t, 2, brief)
		connect(t, job, procs)
		require.NoError(t, out.Encode(0))
		_, _ = io.Copy(io.Discard, in)
		require.NoError(t, out.Encode(len(job[0].lost)+len(job[1].lost)))
		return
	case "denied":
		deny(t, unix.SYS_PROCESS_VM_READV)
	case "unwriting":
		deny(t, unix.SYS_PROCESS_VM_WRITEV)
	case "brief", "busy", "jammed":
		timeout = brief
	case "deaf":
		deny(t, unix.SYS_ACCEPT4)
		require.NoError(t, out.Encode((<-openProcess(t, 1, 2, brief).lost).Error()))
		return
	case "cramped":
		require.NoError(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 64 << 10, Max: 64 << 10}))
	case "confined":
		deny(t, unix.SYS_CONNECT)
	}
	var p *process
	if role == "narrow" {
		p = openNarrowly(t)
	} else {
		p = openProcess(t, 1, 2, timeout)
	}
	switch role {
	case "starved":
		deny(t, unix.SYS_FALLOCATE)
	case "jammed":
		jam(t)
	case "demoted":
		require.NoError(t, syscall.Setuid(54321))
	}
	// The parent sends nothing before it has the report.
	var parent atomic.Pointer[peer]
	var reply []byte
	p.frame = func(h transports.Header, payload []byte) error { return parent.Load().Send(h, payload) }
	p.placed = func(h transports.Header, _ error) {
		reply, p.buffer = p.buffer, reply
		parent.Load().Stream(h, reply[:h[0]], func(error) {})
	}

	var procs []transports.Proc
	require.NoError(t, out.Encode(p.proc()))
	require.NoError(t, json.NewDecoder(in).Decode(&procs))
	for start := time.Now(); role == "busy" && time.Since(start) < 2*brief; {
		runtime.Gosched()
	}
	if role == "short" {
		lackDescriptorsBriefly(t)
	}
	var r report
	reach, err := p.AddProcs(t.Context(), procs)
	if err == nil {
		err = reach.Declined[0]
	}
	if err == nil {
		peer := reach.Endpoints[0].(*endpoint).use()
		if role == "short" || role == "demoted" || role == "jammed" {
			peer.start(nil)
		}
		<-peer.settled
		err = peer.failure
	}
	if err != nil {
		r.Declined = err.Error()
	} else {
		parent.Store(reach.Endpoints[0].(*endpoint).use())
		r.ReadsMemory = parent.Load().ReadsMemory()
	}
	require.NoError(t, out.Encode(r))
	if role == "commanded" || role == "unwriting" {
		obey(t, p, parent.Load(), in, out)
	}
	for role == "polling" && len(p.lost) == 0 {
		for range 1 << 12 {
			p.Poll()
		}
	}
	_, _ = io.Copy(io.Discard, in)
}

// openNarrowly opens a process under a limit on data that is just below its reserve.
func openNarrowly(t *testing.T) *process {
	var usual unix.Rlimit
	require.NoError(t, unix.Getrlimit(unix.RLIMIT_DATA, &usual))
	var kib uint64
	_, err := fmt.Sscan(statusField("/proc/self", "VmData"), &kib)
	require.NoError(t, err)
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_DATA, &unix.Rlimit{Cur: kib<<10 + 48<<20, Max: usual.Max}))
	defer func() { require.NoError(t, unix.Setrlimit(unix.RLIMIT_DATA, &usual)) }()
	return openProcess(t, 1, 1024, never)
}

// jam puts more descriptors in flight than the process's limit allows.
func jam(t *testing.T) {
	const limit = 64
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	require.NoError(t, err)
	require.NoError(t, unix.Sendmsg(pair[0], []byte{0}, unix.UnixRights(make([]int, limit+1)...), nil, 0))
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: limit, Max: limit}))
}

// lackDescriptorsBriefly leaves the process without any for a few of its own attempts to call.
func lackDescriptorsBriefly(t *testing.T) {
	var usual unix.Rlimit
	require.NoError(t, unix.Getrlimit(unix.RLIMIT_NOFILE, &usual))
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Max: usual.Max}))
	time.AfterFunc(10*abstract.BackOffTime, func() { _ = unix.Setrlimit(unix.RLIMIT_NOFILE, &usual) })
}

// deny fails a system call on every thread, as a container's filter does.
func deny(t *testing.T, call uint32) {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: call, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	require.NoError(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program)))
	require.Zero(t, errno)
}
