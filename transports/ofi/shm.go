//go:build ofi && linux && cgo

package ofi

import (
	"errors"
	"sync"
)

// shmJobs holds the ports of the provider shm that each job has in this process. Its endpoints use
// each other's memory, so none is destroyed until all have closed.
var shmJobs = struct {
	sync.Mutex
	of map[string]*shmJob
}{of: make(map[string]*shmJob)}

type shmJob struct {
	ports []*port
	open  int
}

func (p *port) join() {
	if !p.isShm() {
		return
	}
	shmJobs.Lock()
	defer shmJobs.Unlock()
	job := shmJobs.of[p.job]
	if job == nil {
		job = new(shmJob)
		shmJobs.of[p.job] = job
	}
	job.ports = append(job.ports, p)
	job.open++
}

func (p *port) leave() (err error) {
	if !p.isShm() {
		return p.destroy()
	}
	shmJobs.Lock()
	defer shmJobs.Unlock()
	job := shmJobs.of[p.job]
	job.open--
	if job.open > 0 {
		return nil
	}
	delete(shmJobs.of, p.job)
	for _, each := range job.ports {
		err = errors.Join(err, each.destroy())
	}
	return err
}
