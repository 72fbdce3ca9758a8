package collectives

import (
	"encoding/binary"
	"fmt"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
)

// A blob is a message whose length only its sender knows. The functions here
// return blobs in new memory, aligned for any type that divides their length,
// except that a rank's own blob comes back as it was given. After an error the
// result means nothing.

// BcastBlob returns root's blob.
func (c *Call) BcastBlob(blob []byte, root int) []byte {
	return descend(c, pml.Allocate, blob, root, c.radix(0))
}

// GatherBlobs returns every rank's blob on root, and nil elsewhere.
func (c *Call) GatherBlobs(blob []byte, root int) [][]byte {
	if c.rank != root {
		c.send(root, blob)
		c.wait()
		return nil
	}
	blobs := make([][]byte, c.size)
	blobs[root] = blob
	for from := range c.size {
		if from != root {
			c.post(pml.Allocate, from, nil)
		}
		if c.active == window {
			c.collect(blobs)
		}
	}
	c.collect(blobs)
	return blobs
}

// ScatterBlobs returns the caller's one of root's blobs.
func (c *Call) ScatterBlobs(blobs [][]byte, root int) (blob []byte) {
	if c.rank == root {
		scatterParts(c, partsOf(blobs), blobs[root], root)
		return blobs[root]
	}
	if got := c.arrived(c.post(pml.Allocate, root, nil)); got != nil {
		blob = got[0].Buf
	}
	c.wait()
	return blob
}

// collect is wait, and puts what has been received in blobs, by source.
func (c *Call) collect(blobs [][]byte) {
	for _, req := range c.arrived(0) {
		if req.Mode == pml.Allocate {
			blobs[req.Got.Source()] = req.Buf
		}
	}
	c.wait()
}

// AllgatherBlobs returns every rank's blob, its own included, in new memory.
func (c *Call) AllgatherBlobs(blob []byte) [][]byte {
	joined := c.BcastBlob(joinBlobs(c.GatherBlobs(blob, 0)), 0)
	if c.err != nil {
		return nil
	}
	blobs, ok := splitBlobs(joined, c.size)
	if !ok {
		c.fail(fmt.Errorf("%w: the message from rank %d does not hold %d values", fault.ErrType, c.member(0), c.size))
	}
	return blobs
}

const word = 8

// padding returns how many bytes take n to a multiple of a word.
func padding(n int) int { return -n & (word - 1) }

// joinBlobs makes one blob of several, each after its length and padded to a word.
func joinBlobs(blobs [][]byte) (joined []byte) {
	for _, blob := range blobs {
		joined = binary.LittleEndian.AppendUint64(joined, uint64(len(blob)))
		joined = append(joined, blob...)
		joined = append(joined, make([]byte, padding(len(blob)))...)
	}
	return joined
}

// splitBlobs cuts up what joinBlobs made, or reports that it is not count blobs.
func splitBlobs(joined []byte, count int) ([][]byte, bool) {
	if len(joined)%word != 0 {
		return nil, false
	}
	blobs := make([][]byte, count)
	for i := range blobs {
		if len(joined) == 0 || binary.LittleEndian.Uint64(joined) > uint64(len(joined)-word) {
			return nil, false
		}
		n := int(binary.LittleEndian.Uint64(joined))
		blobs[i], joined = joined[word:][:n:n], joined[word+n+padding(n):]
	}
	return blobs, len(joined) == 0
}

// AlltoallBlobs sends send[j] to rank j, and returns what each rank sent to this one.
func (c *Call) AlltoallBlobs(send [][]byte) [][]byte {
	blobs := make([][]byte, c.size)
	blobs[c.rank] = send[c.rank]
	for i := 1; i < c.size; i++ {
		to := (c.rank + i) % c.size
		c.post(pml.Allocate, (c.rank-i+c.size)%c.size, nil)
		c.send(to, send[to])
		if i%window == 0 {
			c.collect(blobs)
		}
	}
	c.collect(blobs)
	return blobs
}
