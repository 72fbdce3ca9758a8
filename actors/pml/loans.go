package pml

// Loans lists the requests by which a rank has lent its buffers to others: rendezvous sends
// and contributions. The rank cannot end before they have.
type Loans []*Request

// Add lists r.
func (l *Loans) Add(r *Request) {
	*l = append(*l, r)
	r.loan = int32(len(*l))
}

// Remove takes a listed request off.
func (l *Loans) Remove(r *Request) {
	all, last := *l, len(*l)-1
	all[r.loan-1], all[last].loan = all[last], r.loan
	all[last], r.loan, *l = nil, 0, all[:last]
}

// IsLoan reports whether r is listed.
func (r *Request) IsLoan() bool { return r.loan != 0 }
