package pml

// A buffered send is a rendezvous from a copy that the sender's process owns. No call waits for
// it, so nobody would ever withdraw it. A rank that has ended therefore refuses its RTS, where
// it keeps that of any other send for the hang report.

// bufferedMark stands in the count of the RTS, which is otherwise 0.
const bufferedMark = 1

// AddressBuffered completes the envelope of a buffered send.
func (e *Envelope) AddressBuffered(dest int) { e.Address(RTS, dest, bufferedMark) }

// isAwaited reports whether m is the RTS of a send that a call may wait for.
func (m *Message) isAwaited() bool {
	return m.Send != nil && m.Envelope.Count() != bufferedMark && !m.placeholder
}

// AddBuffered records a buffered send of this process that its receiver has dropped.
func (d *Dropped) AddBuffered(source int, e *Envelope) { d.addMessage(sentBy(source, e)) }

// hasOutlivedSender reports whether in is a buffered send of a process that has been lost. Such an RTS
// may wait for any length of time, after which its address could be one in another process.
func (in *incoming) hasOutlivedSender() bool {
	if in.Envelope.Count() != bufferedMark {
		return false
	}
	in.link.mu.Lock()
	defer in.link.mu.Unlock()
	return in.link.lost != nil
}
