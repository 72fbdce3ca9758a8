package queue

// A Serial runs functions one after another, without making their caller wait. It
// has no goroutine while it is idle. The zero value is ready for use, by one
// goroutine at a time.
type Serial struct {
	last chan struct{} // closed when the last function has returned
}

// Go calls f once all earlier functions have returned.
func (s *Serial) Go(f func()) {
	earlier, done := s.last, make(chan struct{})
	s.last = done
	go func() {
		defer close(done)
		if earlier != nil {
			<-earlier
		}
		f()
	}()
}
