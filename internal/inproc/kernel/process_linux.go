package kernel

// A call's way through the engine: Prepare, the real call unless that has answered it, and Finish.

import (
	"syscall"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// What work costs in virtual time, in nanoseconds. It is about what a quick disk takes. Without it, two
// names made from the clock would be equal whatever was done in between.
const (
	callTime     = 2_000
	syncTime     = 1_000_000
	bytesPerNano = 2
)

// Process is what is known of the files of one process. Its zero value is ready.
type Process struct {
	descriptors map[int]file
	listings    map[int]*listing
	// places holds the order in which this run has listed each folder.
	places map[inode]map[string]int
	// locks holds the file of each descriptor through which the process has a lock.
	locks  map[int]inode
	times  times
	temp   tempFolder
	polled polled
	// cluster is nil unless the run has hosts. stray counts the bytes of memory that dead ones have left mapped.
	cluster *cluster
	stray   uintptr
	// disks counts those that this run has made.
	disks int
	// unclosed counts the descriptors that were opened and are not known to be closed.
	unclosed   int
	duplicated bool
}

// Prepare readies a call that is next. It leaves it Due or Returned, unless it must wait.
func (p *Process) Prepare(c *abi.Call, pending *Pending, w World) Wait {
	if p.cluster != nil {
		modernize(c)
	}
	fd := descriptor(c.Args[0])
	if wait := p.awaitStream(c, pending); wait.For != 0 {
		return wait
	}
	first, _ := namesOf(c)
	c.Stage = abi.Due
	c.Brief = first.action != unknown || onDescriptor(c) != unknown && p.open(fd).onDisk()
	if c.Trap == syscall.SYS_OPENAT {
		target := file{}
		if c.Args[2]&syscall.O_EXCL == 0 {
			target = find(first.dir, first.path, 0)
		}
		pending.creates = c.Args[2]&syscall.O_CREAT != 0 && !target.exists()
		c.Brief = target.onDisk() || !target.exists()
	}
	if p.cluster != nil {
		p.prepareOnDisk(c, pending, w)
	}
	if c.Stage != abi.Due {
		return Wait{}
	}
	switch c.Trap {
	case syscall.SYS_FSYNC, syscall.SYS_FDATASYNC:
		if c.Brief {
			answer(c, 0, 0)
		}
	case syscall.SYS_MSYNC:
		c.Args[2] = c.Args[2]&^syscall.MS_SYNC | syscall.MS_ASYNC
	case syscall.SYS_GETDENTS64:
		p.list(c, w.Caller.OrderListing)
	case syscall.SYS_FLOCK, syscall.SYS_FCNTL:
		p.prepareLock(c, pending)
	}
	return Wait{}
}

// Finish takes in the result of a call, and may amend it.
func (p *Process) Finish(c *abi.Call, pending *Pending, w World) Effect {
	if pending.flushed {
		*pending = Pending{refused: pending.shortened}
		return Effect{Took: syncTime}
	}
	e := Effect{Took: callTime}
	fd := descriptor(c.Args[0])
	p.temp.used = true
	switch c.Trap {
	case syscall.SYS_FLOCK, syscall.SYS_FCNTL:
		p.finishLock(c, pending, &e)
	case syscall.SYS_CLOSE:
		p.closed(fd)
		p.unclosed--
		e.Unlocks = true
	case syscall.SYS_DUP3, sysDup2:
		p.closed(descriptor(c.Args[1]))
		e.Unlocks = true
	case syscall.SYS_MUNMAP:
		e.Unlocks = true
	case syscall.SYS_CHDIR, syscall.SYS_FCHDIR:
		p.temp.moved = true
	case syscall.SYS_LSEEK:
		delete(p.listings, fd)
	}
	if c.Errno == 0 {
		p.succeeded(c, pending, w, &e)
	}
	if p.cluster != nil {
		p.finishOnDisk(c, pending, w, &e)
	}
	finishWrite(c, pending, &e)
	if !e.Again {
		*pending = Pending{refused: pending.shortened}
	}
	return e
}

func (p *Process) succeeded(c *abi.Call, pending *Pending, w World, e *Effect) {
	first, _ := namesOf(c)
	e.Progress = onDescriptor(c) != looks && first.action != looks && c.Trap != syscall.SYS_CLOSE
	switch c.Trap {
	case syscall.SYS_READ, syscall.SYS_PREAD64, syscall.SYS_READV, syscall.SYS_WRITE, syscall.SYS_PWRITE64, syscall.SYS_WRITEV,
		syscall.SYS_SENDFILE, syscall.SYS_SPLICE, sysCopyFileRange:
		e.Took += int64(c.R1) / bytesPerNano
		e.Progress = c.R1 > 0
	case syscall.SYS_FSYNC, syscall.SYS_FDATASYNC, syscall.SYS_MSYNC:
		e.Took = syncTime
	case syscall.SYS_OPENAT, syscall.SYS_ACCEPT4, syscall.SYS_DUP:
		p.closed(int(c.R1))
		p.unclosed++
	}
	isDup := c.Trap == syscall.SYS_FCNTL && (c.Args[1] == syscall.F_DUPFD || c.Args[1] == syscall.F_DUPFD_CLOEXEC)
	p.duplicated = p.duplicated || isDup || c.Trap == syscall.SYS_DUP || c.Trap == syscall.SYS_DUP3 || c.Trap == sysDup2
	p.keepTimes(c, pending, w)
}

func (p *Process) closed(fd int) {
	delete(p.descriptors, fd)
	delete(p.listings, fd)
	delete(p.locks, fd)
}

// ChangedAny reports whether the process has made or changed a file. It is for before the first run.
func (p *Process) ChangedAny() bool { return len(p.times.stamps) > 0 }

// BeginRun is told the process's own temporary folder.
func (p *Process) BeginRun(tempDir string) {
	p.disks = 0
	p.temp.begin(tempDir)
	p.times.begin(p.temp.inode)
}

// EndRun removes the run's temporary files. If it had child processes, they may have made some too.
func (p *Process) EndRun(hadChildren bool) Leftovers {
	// An open file keeps its space on disk, and a user may have only 128 instances of inotify.
	const mostUnclosed, mostStray = 50, 256 << 20
	if !p.temp.used && !hadChildren {
		return Leftovers{}
	}
	clear(p.listings)
	clear(p.places)
	moved := p.temp.moved && find(atCwd, "", 0).inode != p.temp.working
	cleaned := p.temp.clean()
	left := Leftovers{Changes: p.times.end() || moved, TooMany: !cleaned || p.stray > mostStray}
	if p.unclosed > mostUnclosed { // finalizers may have closed some
		p.unclosed = 0
		left.TooMany = left.TooMany || countDescriptors() > p.temp.descriptors+mostUnclosed
	}
	return left
}
