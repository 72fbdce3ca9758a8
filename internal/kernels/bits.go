package kernels

import "encoding/binary"

// Bitwise operations do not depend on where elements end, so one kernel serves
// every width, a word at a time. The word may be less aligned than the CPU
// requires, which is why these loops load it through encoding/binary.

const wordBytes = 8

func bitAnd(dst, a, b []byte) {
	checkLengths(dst, a, b)
	i := 0
	for ; i <= len(dst)-wordBytes; i += wordBytes {
		setWord(dst, i, word(a, i)&word(b, i))
	}
	for ; i < len(dst); i++ {
		dst[i] = a[i] & b[i]
	}
}

func bitOr(dst, a, b []byte) {
	checkLengths(dst, a, b)
	i := 0
	for ; i <= len(dst)-wordBytes; i += wordBytes {
		setWord(dst, i, word(a, i)|word(b, i))
	}
	for ; i < len(dst); i++ {
		dst[i] = a[i] | b[i]
	}
}

func bitXor(dst, a, b []byte) {
	checkLengths(dst, a, b)
	i := 0
	for ; i <= len(dst)-wordBytes; i += wordBytes {
		setWord(dst, i, word(a, i)^word(b, i))
	}
	for ; i < len(dst); i++ {
		dst[i] = a[i] ^ b[i]
	}
}

func word(p []byte, i int) uint64 {
	return binary.NativeEndian.Uint64(p[i : i+wordBytes : i+wordBytes])
}

func setWord(p []byte, i int, w uint64) {
	binary.NativeEndian.PutUint64(p[i:i+wordBytes:i+wordBytes], w)
}
