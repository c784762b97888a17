package sandbox

import (
	"slices"

	"golang.org/x/sys/unix"
)

// stamps notice that a granted path has been replaced, made or removed. A jail
// holds on to the file that it was given, not to its name.
type stamps []stamp

type stamp struct {
	path string
	// listing stamps also change with the folder's entries.
	listing bool

	device   any
	inode    uint64
	modified unix.Timespec
}

func (s *stamps) add(path string, listing bool) { *s = append(*s, newStamp(path, listing)) }

func (s *stamps) current() bool {
	return !slices.ContainsFunc(*s, func(old stamp) bool { return newStamp(old.path, old.listing) != old })
}

func newStamp(path string, listing bool) stamp {
	var info unix.Stat_t
	_ = unix.Stat(path, &info) // A missing path has the zero stamp.
	s := stamp{path: path, listing: listing, device: info.Dev, inode: info.Ino}
	if listing {
		s.modified = info.Mtim
	}
	return s
}
