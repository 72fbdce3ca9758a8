package pml

import "slices"

// Loans lists the requests by which a rank has lent its buffers to others: rendezvous sends,
// receives that have a transfer, and contributions. The rank cannot end before they have.
type Loans []*Request

// Add lists r. Before the list grows, it drops those that are done, as a program may never take their results.
func (l *Loans) Add(r *Request) {
	if len(*l) == cap(*l) {
		for _, old := range slices.Backward(*l) {
			if old.Done() {
				l.Remove(old)
			}
		}
		*l = slices.Grow(*l, len(*l))
	}
	*l = append(*l, r)
	r.loan = int32(len(*l))
}

// Remove takes r off, if it is listed.
func (l *Loans) Remove(r *Request) {
	if r.loan != 0 {
		all, last := *l, len(*l)-1
		all[r.loan-1], all[last].loan = all[last], r.loan
		all[last], r.loan, *l = nil, 0, all[:last]
	}
}
