package kernel

// Telling package disk of the calls that write, resize and sync, and failing some under DiskErrors.
//
// A write that fails part of the way takes two calls, as on Linux: the first returns how many bytes it
// wrote, and the error comes when the caller goes on with the rest.
//
// A write under O_SYNC takes two steps, so that the power can fail after its bytes are out and before they are safe.

import (
	"bytes"
	"slices"
	"strconv"
	"syscall"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/disk"
	"github.com/racerepro/racerepro/internal/inproc/hosts"
)

// The flags of pwritev2.
const (
	writeSyncs   = 0x2 | 0x4
	writeAppends = 0x10
)

// atPosition is the offset of a write that goes to its descriptor's position, and moves that.
const atPosition = -1

// write is a call that puts bytes into a file.
type write struct {
	fd           int
	offset, size int64
	flags        uintptr
	// parts holds the bytes, unless they come from another descriptor.
	parts [][]byte
}

// writeOf returns a write with the descriptor -1 if c is none. It does not look at the caller's memory.
func writeOf(c *abi.Call) write {
	w := write{fd: descriptor(c.Args[0]), offset: atPosition, size: int64(c.Args[2])}
	switch c.Trap {
	case syscall.SYS_WRITE, syscall.SYS_WRITEV:
	case syscall.SYS_PWRITE64, syscall.SYS_PWRITEV:
		w.offset = int64(c.Args[3])
	case sysPwritev2:
		w.offset, w.flags = int64(c.Args[3]), c.Args[5]
	case syscall.SYS_SENDFILE:
		w.size = int64(c.Args[3])
	case syscall.SYS_SPLICE, sysCopyFileRange:
		w.fd, w.size = descriptor(c.Args[2]), int64(c.Args[4])
	default:
		w.fd = -1
	}
	return w
}

// gather completes w with what the call's arguments point to.
func (w *write) gather(c *abi.Call) {
	const mostParts, largest = 1024, 1 << 31 // Linux's limits
	switch c.Trap {
	case syscall.SYS_WRITE, syscall.SYS_PWRITE64:
		w.parts = [][]byte{buffer(c.Args[1], c.Args[2])}
	case syscall.SYS_WRITEV, syscall.SYS_PWRITEV, sysPwritev2:
		w.size = 0
		for _, part := range unsafe.Slice(memory[syscall.Iovec](c.Args[1]), min(c.Args[2], mostParts)) {
			w.parts = append(w.parts, unsafe.Slice(part.Base, part.Len))
			w.size += int64(part.Len)
		}
	case syscall.SYS_SPLICE, sysCopyFileRange:
		if c.Args[3] != 0 {
			w.offset = *memory[int64](c.Args[3])
		}
	}
	w.size = int64(min(uint64(w.size), largest))
}

// start returns where in f the write begins. It reports false if the kernel will refuse the call.
func (w *write) start(f *disk.File) (int64, bool) {
	mode, _, errno := syscall.RawSyscall(syscall.SYS_FCNTL, uintptr(w.fd), syscall.F_GETFL, 0)
	switch {
	case errno != 0 || mode&syscall.O_ACCMODE == syscall.O_RDONLY || w.offset < atPosition || w.offset > disk.End:
		return 0, false
	case mode&syscall.O_APPEND != 0 || w.flags&writeAppends != 0: // on Linux, even if it gives an offset
		f.Resized(w.fd)
		return f.Length(), true
	case w.offset != atPosition:
		return w.offset, true
	}
	position, err := syscall.Seek(w.fd, 0, 1)
	return position, err == nil
}

func (p *Process) prepareWrite(c *abi.Call, pending *Pending, world World) {
	w := writeOf(c)
	if w.fd < 0 {
		return
	}
	f := p.diskFile(w.fd)
	if f == nil {
		return
	}
	c.Brief = c.Trap != syscall.SYS_SPLICE // that one may wait for its pipe
	w.gather(c)
	start, valid := w.start(f)
	if !valid || w.size == 0 {
		return
	}
	if pending.refused {
		answer(c, 0, syscall.ENOSPC)
		return
	}
	f.Writing(w.fd, start, start+w.size)
	p.failWrite(c, pending, &w, f, start, world)
	pending.after = func(c *abi.Call) {
		if c.Errno != 0 || c.R1 == 0 {
			return
		}
		end := start + int64(c.R1)
		f.Wrote(w.fd, start, end)
		hosts.Engine.Matters()
		if p.cluster.opened[w.fd].syncFlags != 0 || w.flags&writeSyncs != 0 {
			written := c.R1
			pending.flush = func(c *abi.Call) { answer(c, written, p.syncPages(f, start, end, world)) }
		}
	}
}

// failWrite answers the call if a disk error strikes it.
func (p *Process) failWrite(c *abi.Call, pending *Pending, w *write, f *disk.File, start int64, world World) {
	const afterNone, afterSome = 1, 2
	ways := afterSome
	if w.size < 2 || w.parts == nil || w.flags&writeAppends != 0 {
		ways = afterNone
	}
	switch p.strikes(f.Disk(), ways, world) {
	case afterNone:
		hosts.Engine.Describe(func() string { return "a write to " + f.Name() + " fails with EIO, and writes nothing" })
		answer(c, 0, syscall.EIO)
	case afterSome:
		cuts := shortSizes(start, w.size)
		size := cuts[0]
		if len(cuts) > 1 {
			size = cuts[hosts.Engine.Outcome(len(cuts))]
		}
		hosts.Engine.Describe(func() string {
			return "a write to " + f.Name() + " fails with ENOSPC after " + strconv.FormatInt(size, 10) + " of " + disk.Bytes(w.size)
		})
		pending.shortened = true
		w.makePart(c, size)
	}
}

// shortSizes returns the amounts after which a write of at least 2 bytes may fail.
func shortSizes(start, size int64) []int64 {
	sizes := []int64{size / 2}
	toLastSector := (start+size-1)/disk.SectorSize*disk.SectorSize - start
	for _, other := range [...]int64{1, toLastSector, size - 1} {
		if other > 0 && !slices.Contains(sizes, other) {
			sizes = append(sizes, other)
		}
	}
	return sizes
}

// makePart writes the first bytes in the caller's place.
func (w *write) makePart(c *abi.Call, size int64) {
	data := bytes.Join(w.parts, nil)
	trap := uintptr(syscall.SYS_PWRITE64)
	if w.offset == atPosition {
		trap = syscall.SYS_WRITE
	}
	written, _, errno := syscall.Syscall6(trap, uintptr(w.fd), uintptr(unsafe.Pointer(&data[0])), uintptr(size), uintptr(w.offset), 0, 0)
	answer(c, written, errno)
}

// strikes returns the way in which a disk error strikes a call, or 0. The test's own calls are spared.
func (p *Process) strikes(d *disk.Disk, ways int, w World) int {
	if w.Host == nil {
		return 0
	}
	return hosts.Engine.Strikes(hosts.DiskError, ways, p.cluster.hostOf[d], nil)
}

// syncFails reports whether a disk error strikes a sync of something on d.
func (p *Process) syncFails(d *disk.Disk, what func() string, w World) bool {
	hosts.Engine.Matters()
	if p.strikes(d, 1, w) == 0 {
		return false
	}
	hosts.Engine.Describe(func() string { return "a sync of " + what() + " fails with EIO" })
	return true
}

// syncPages syncs a range of a file. Linux writes whole pages, so their other bytes are saved too.
func (p *Process) syncPages(f *disk.File, from, to int64, w World) syscall.Errno {
	const page = 4096 // the smallest that there is, so that a run does not depend on the machine
	from, to = from/page*page, (to+page-1)/page*page
	if p.syncFails(f.Disk(), f.Name, w) {
		f.SyncFailed(from, to)
		return syscall.EIO
	}
	f.Sync(from, to)
	return 0
}

func (p *Process) prepareSync(c *abi.Call, w World) {
	k := p.cluster
	switch c.Trap {
	case syscall.SYS_SYNC:
		for h, d := range k.diskOf {
			if h == w.Host || w.Host == nil {
				d.Sync()
			}
		}
		answer(c, 0, 0)
		return
	case syscall.SYS_MSYNC:
		p.prepareMappedSync(c, w)
		return
	}
	id := p.open(descriptor(c.Args[0])).id()
	f, folder := k.set.File(id), k.set.Folder(id)
	errno := syscall.Errno(0)
	switch {
	case f == nil && folder == nil:
		return
	case c.Trap == sysSyncfs && f != nil:
		f.Disk().Sync()
	case c.Trap == sysSyncfs:
		folder.Disk().Sync()
	case f != nil:
		errno = p.syncPages(f, 0, disk.End, w)
	case p.syncFails(folder.Disk(), folder.Words, w):
		errno = syscall.EIO
	default:
		folder.Sync()
	}
	answer(c, 0, errno)
}

func (p *Process) prepareResize(c *abi.Call, pending *Pending) {
	const keepSize, punchHole, zeroRange = 0x1, 0x2, 0x10
	if c.Trap == syscall.SYS_TRUNCATE {
		at, _ := namesOf(c)
		if f := p.cluster.set.File(find(at.dir, at.path, 0).id()); f != nil {
			p.prepareTruncation(f, at, int64(c.Args[1]), pending)
		}
		return
	}
	fd := descriptor(c.Args[0])
	f := p.diskFile(fd)
	if f == nil {
		return
	}
	if c.Trap == syscall.SYS_FTRUNCATE {
		pending.after = truncating(f, fd, int64(c.Args[1]))
		return
	}
	from, size := int64(min(c.Args[2], disk.End)), int64(min(c.Args[3], disk.End))
	switch c.Args[1] &^ keepSize {
	case 0:
		pending.after = clearing(f, fd, 0, 0)
	case punchHole, zeroRange:
		pending.after = clearing(f, fd, from, min(from+size, disk.End))
	default: // it may shift all that follows
		f.Writing(fd, from, disk.End)
		pending.after = func(c *abi.Call) {
			if c.Errno == 0 {
				f.Cleared(fd, from, disk.End)
				f.Wrote(fd, from, f.Length())
			}
		}
	}
}

// clearing precedes a call that turns a range into zeros, or cuts it off. It returns what must follow.
func clearing(f *disk.File, fd int, from, to int64) func(*abi.Call) {
	f.Writing(fd, from, to)
	return func(c *abi.Call) {
		if c.Errno == 0 {
			f.Cleared(fd, from, to)
			hosts.Engine.Matters()
		}
	}
}

func truncating(f *disk.File, fd int, length int64) func(*abi.Call) {
	f.Resized(fd)
	if length < 0 || length >= f.Length() {
		return clearing(f, fd, 0, 0)
	}
	return clearing(f, fd, length, disk.End)
}

// prepareTruncation is for one by name, which has no descriptor of its own.
func (p *Process) prepareTruncation(f *disk.File, at name, length int64, pending *Pending) {
	const onlyPath = 0x200000 // O_PATH
	fd, err := syscall.Openat(at.dir, at.path, onlyPath|syscall.O_CLOEXEC, 0)
	if err != nil { // the call itself fails too
		return
	}
	truncated := truncating(f, fd, length)
	pending.after = func(c *abi.Call) {
		truncated(c)
		f.Release()
		closeUnseen(fd)
	}
}
