package collectives

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/internal/fault"
)

// A blob is a message whose length only its sender knows. The functions here
// return blobs in new memory, aligned for any type that divides their length,
// except that a rank's own blob comes back as it was given. After an error the
// result means nothing. They are for blocking calls only.

// BcastBlob returns root's blob.
func (c *Call) BcastBlob(blob []byte, root int) []byte {
	t := c.rootedTree(root, c.radix(0))
	if t.member > 0 {
		blob = c.recvBlob(c.behind(t.toParent()))
	}
	sendDown(c, t, blob)
	return blob
}

func (c *Call) recvBlob(from int) []byte {
	c.startAllocate(from)
	blob := c.waitPayloads()[0]
	c.wait()
	return blob
}

// GatherBlobs returns every rank's blob on root, and nil elsewhere.
func (c *Call) GatherBlobs(blob []byte, root int) [][]byte {
	if c.rank != root {
		c.sendWait(root, blob)
		return nil
	}
	blobs := make([][]byte, 0, c.size)
	for from := range c.size {
		if from != root {
			c.startAllocate(from)
		}
		if len(c.payloads) == batch {
			blobs = c.collect(blobs)
		}
	}
	return slices.Insert(c.collect(blobs), root, blob)
}

// ScatterBlobs returns the caller's one of root's blobs.
func (c *Call) ScatterBlobs(blobs [][]byte, root int) []byte {
	if c.rank == root {
		scatterParts(c, partsOf(blobs), blobs[root], root)
		return blobs[root]
	}
	return c.recvBlob(root)
}

// collect is wait, and appends what has been received to blobs.
func (c *Call) collect(blobs [][]byte) [][]byte {
	blobs = append(blobs, c.waitPayloads()...)
	c.wait()
	return blobs
}

// AllgatherBlobs returns every rank's blob, its own included, in new memory.
func (c *Call) AllgatherBlobs(blob []byte) [][]byte {
	joined := c.BcastBlob(joinBlobs(c.GatherBlobs(blob, 0)), 0)
	if c.err != nil {
		return nil
	}
	blobs, ok := splitBlobs(joined, c.size)
	if !ok {
		c.Fail(fmt.Errorf("%w: the message from rank %d does not hold %d values", fault.ErrType, c.member(0), c.size))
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
	blobs := append(make([][]byte, 0, c.size), send[c.rank])
	for i := 1; i < c.size; i++ {
		to := c.ahead(i)
		c.startAllocate(c.behind(i))
		c.send(to, send[to])
		if i%batch == 0 {
			blobs = c.collect(blobs)
		}
	}
	blobs = c.collect(blobs)
	// They are from the caller down to rank 0, and then from the last rank down.
	slices.Reverse(blobs[:c.rank+1])
	slices.Reverse(blobs[c.rank+1:])
	return blobs
}
