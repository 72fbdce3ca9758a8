package mpi

// Params returns the parameters that have been set for the caller's process, so that a program can record them
// with its results. The keys are mpigo's names, also where a value came from another MPI's variable. Parameters
// that are not in the map have their defaults. In a simulated job the key "simulate" holds the platform, as
// mpirun-go's flag of that name takes it. The caller may change the map, which is nil if c is.
func (c *Comm) Params() map[string]string {
	if !c.exists() {
		return nil
	}
	return c.comm.Params()
}
