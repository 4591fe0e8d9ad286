package kernel

// The order of a folder's entries depends on the file system, and on a seed that it drew when it was made.
// So the first read of a listing takes all entries from the kernel and sorts them, and the engine chooses
// their order. Later reads hand out the rest. A folder keeps that order until it gains a name.

import (
	"bytes"
	"slices"
	"syscall"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// listing holds the entries that are still to come, as the kernel wrote them.
type listing struct{ entries [][]byte }

func entryName(entry []byte) []byte {
	name, _, _ := bytes.Cut(entry[unsafe.Offsetof(syscall.Dirent{}.Name):], []byte{0})
	return name
}

func (p *Process) list(c *abi.Call, order func(n int) []int) {
	fd := descriptor(c.Args[0])
	l := p.listings[fd]
	if l == nil {
		entries, err := readEntries(fd)
		if err != nil || c.Args[1] == 0 { // the real call reports it
			return
		}
		l = p.arrange(p.open(fd).inode, entries, order)
		if p.listings == nil {
			p.listings = map[int]*listing{}
		}
		p.listings[fd] = l
	}
	room, filled := buffer(c.Args[1], c.Args[2]), 0
	for len(l.entries) > 0 && filled+len(l.entries[0]) <= len(room) {
		filled += copy(room[filled:], l.entries[0])
		l.entries = l.entries[1:]
	}
	if filled == 0 && len(l.entries) > 0 {
		answer(c, 0, syscall.EINVAL)
		return
	}
	answer(c, uintptr(filled), 0)
}

var listingSpace [32 << 10]byte

func readEntries(fd int) (entries [][]byte, err error) {
	for {
		n, err := syscall.Getdents(fd, listingSpace[:])
		if n <= 0 {
			return entries, err
		}
		for rest := bytes.Clone(listingSpace[:n]); len(rest) > 0; {
			size := *(*uint16)(unsafe.Pointer(&rest[unsafe.Offsetof(syscall.Dirent{}.Reclen)]))
			entries = append(entries, rest[:size])
			rest = rest[size:]
		}
	}
}

// arrange puts "." and ".." first, since nobody looks at those.
func (p *Process) arrange(folder inode, entries [][]byte, order func(n int) []int) *listing {
	slices.SortFunc(entries, func(a, b []byte) int { return bytes.Compare(entryName(a), entryName(b)) })
	l := &listing{}
	named := slices.DeleteFunc(entries, func(entry []byte) bool {
		name := string(entryName(entry))
		dots := name == "." || name == ".."
		if dots {
			l.entries = append(l.entries, entry)
		}
		return dots
	})
	places := p.places[folder]
	isNew := func(entry []byte) bool { return places[string(entryName(entry))] == 0 }
	if slices.ContainsFunc(named, isNew) {
		places = p.choosePlaces(folder, named, order)
	}
	slices.SortStableFunc(named, func(a, b []byte) int { return places[string(entryName(a))] - places[string(entryName(b))] })
	l.entries = append(l.entries, named...)
	return l
}

// choosePlaces numbers the entries from 1, unless their order is of no interest.
func (p *Process) choosePlaces(folder inode, entries [][]byte, order func(n int) []int) map[string]int {
	chosen := order(len(entries))
	if chosen == nil {
		return nil
	}
	places := map[string]int{}
	for place, i := range chosen {
		places[string(entryName(entries[i]))] = place + 1
	}
	if p.places == nil {
		p.places = map[inode]map[string]int{}
	}
	p.places[folder] = places
	return places
}
