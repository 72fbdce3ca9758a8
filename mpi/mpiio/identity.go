package mpiio

import "io/fs"

// An identity is what tells a file from another of the same name.
type identity struct {
	Device, Inode uint64 // zero if unknown
	Size, Changed int64
}

func identityOf(info fs.FileInfo) identity {
	id := identity{Size: info.Size(), Changed: info.ModTime().UnixNano()}
	id.Device, id.Inode = numbersOf(info)
	return id
}

// is reports whether two files are the same. Their numbers mean something only on one host.
func (id identity) is(other identity, sameHost bool) bool {
	if sameHost && id.Inode != 0 && id.Device == other.Device {
		return id.Inode == other.Inode
	}
	return id.Size == other.Size && id.Changed == other.Changed
}
