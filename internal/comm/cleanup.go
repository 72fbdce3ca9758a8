package comm

// AtEnd has f run once the bodies of the process have ended, unless cancel is called first.
// It is for what the garbage collector would not release, such as a file.
func (c *Comm) AtEnd(f func()) (cancel func()) {
	cleanups := &c.owner.process.cleanups
	cleanups.Store(&f, nil)
	return func() { cleanups.Delete(&f) }
}

// CleanUp runs what AtEnd has been given.
func (p *Process) CleanUp() {
	for f := range p.cleanups.Range {
		(*f.(*func()))()
	}
}
