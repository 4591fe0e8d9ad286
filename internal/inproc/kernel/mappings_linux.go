package kernel

// The mappings that are made in a run with hosts.
//
// A dead host's mappings of files are removed, which frees its locks too. Its anonymous memory stays, like
// its heap: an allocator may have put it in a package-level variable, which outlives the host.

import (
	"slices"
	"syscall"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/disk"
	"github.com/racerepro/racerepro/internal/inproc/hosts"
)

type mapping struct {
	start, end uintptr
	owner      *hosts.Host
	anonymous  bool
	// file is set if the mapping is a shared one of a file on a disk, which it shows from offset on.
	file   *disk.File
	offset int64
}

// part returns what m has of a range. It reports whether that is anything.
func (m mapping) part(start, end uintptr) (mapping, bool) {
	start, end = max(start, m.start), min(end, m.end)
	m.offset += int64(start - m.start)
	m.start, m.end = start, end
	return m, start < end
}

// mappings do not overlap.
type mappings []mapping

func wholePages(start, size uintptr) (uintptr, uintptr) {
	page := uintptr(syscall.Getpagesize())
	return start, start + (size+page-1)/page*page
}

// within returns what is mapped of a range.
func (all mappings) within(start, end uintptr) (parts mappings) {
	for _, m := range all {
		if part, overlaps := m.part(start, end); overlaps {
			parts = append(parts, part)
		}
	}
	return parts
}

// note follows a call that has succeeded.
func (all *mappings) note(c *abi.Call, owner *hosts.Host, p *Process) {
	switch c.Trap {
	case syscall.SYS_MMAP:
		flags, fd := c.Args[3], descriptor(c.Args[4])
		m := mapping{owner: owner, anonymous: flags&syscall.MAP_ANON != 0, offset: int64(c.Args[5])}
		m.start, m.end = wholePages(c.R1, c.Args[1])
		if !m.anonymous && flags&syscall.MAP_SHARED != 0 {
			m.file = p.diskFile(fd)
		}
		all.remove(m.start, m.end)
		all.add(m, fd)
		all.protect(m.start, m.end, c.Args[2])
	case syscall.SYS_MUNMAP:
		all.remove(wholePages(c.Args[0], c.Args[1]))
	case syscall.SYS_MPROTECT:
		start, end := wholePages(c.Args[0], c.Args[1])
		all.protect(start, end, c.Args[2])
	case syscall.SYS_MREMAP:
		for _, m := range all.within(c.Args[0], c.Args[0]+1) {
			m.start, m.end = wholePages(c.R1, c.Args[2])
			m.hold(-1) // first, so that the file is never without a mapping
			all.remove(wholePages(c.Args[0], c.Args[1]))
			all.remove(m.start, m.end)
			*all = append(*all, m)
		}
	}
}

func (m mapping) hold(fd int) {
	if m.file != nil {
		m.file.Mapped(fd)
	}
}

func (m mapping) letGo() {
	if m.file != nil {
		m.file.Unmapped()
	}
}

func (all *mappings) add(m mapping, fd int) {
	m.hold(fd)
	*all = append(*all, m)
}

func (all mappings) protect(start, end, protection uintptr) {
	for _, m := range all.within(start, end) {
		if m.file != nil && protection&syscall.PROT_WRITE != 0 {
			m.file.MayBeStored()
		}
	}
}

func (all *mappings) remove(start, end uintptr) {
	hit := all.take(func(m mapping) bool { return m.start < end && start < m.end })
	for _, m := range hit {
		if before, left := m.part(0, start); left {
			all.add(before, -1)
		}
		if after, left := m.part(end, m.end); left {
			all.add(after, -1)
		}
		m.letGo()
	}
}

func (all *mappings) take(matches func(mapping) bool) (taken mappings) {
	*all = slices.DeleteFunc(*all, func(m mapping) bool {
		if matches(m) {
			taken = append(taken, m)
		}
		return matches(m)
	})
	return taken
}

// release removes a dead host's mappings, and returns the size of those that must stay.
func (all *mappings) release(h *hosts.Host) (stray uintptr) {
	for _, m := range all.take(func(m mapping) bool { return m.owner == h }) {
		if m.anonymous {
			stray += m.end - m.start
			continue
		}
		_, _, _ = syscall.RawSyscall(syscall.SYS_MUNMAP, m.start, m.end-m.start, 0) // it fails only for a range that is not one of pages
		m.letGo()
	}
	return stray
}

// prepareMappedSync answers an msync only if it is to fail. Without MS_SYNC it does nothing, as on Linux.
func (p *Process) prepareMappedSync(c *abi.Call, w World) {
	c.Brief = true
	misaligned := c.Args[0]%uintptr(syscall.Getpagesize()) != 0
	if c.Args[2]&syscall.MS_SYNC == 0 || misaligned {
		return
	}
	for _, m := range p.cluster.mappings.within(wholePages(c.Args[0], c.Args[1])) {
		if m.file == nil {
			continue
		}
		if errno := p.syncPages(m.file, m.offset, m.offset+int64(m.end-m.start), w); errno != 0 {
			answer(c, 0, errno)
			return
		}
	}
}
