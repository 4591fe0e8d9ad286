package kernel

// Files' times on the virtual clock.
//
// The kernel stamps files with real time, which a test that has slept for a virtual hour would find an
// hour old. So each change is noted here, and the result of a stat is amended. Setting the real stamps
// instead would show up in inotify.

import (
	"syscall"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

type stamp struct {
	// virtual and actual are when the file was last changed, by the run's clock and by the machine's.
	virtual, actual int64
	// ownAccess and ownChange say that the program has since set these times itself.
	ownAccess, ownChange bool
	// fresh says that this run made the file.
	fresh bool
}

type times struct {
	stamps map[inode]stamp
	temp   inode
	// running is false while the process starts up. outlasts says that a run has changed an older file.
	running, outlasts bool
}

func (t *times) begin(temp inode) { t.temp, t.running, t.outlasts = temp, true, false }

// end forgets the files that the run made, and reports whether it changed any others.
func (t *times) end() bool {
	for i, s := range t.stamps {
		if s.fresh && !t.outlasts {
			delete(t.stamps, i)
		} else if s.fresh {
			s.fresh = false
			t.stamps[i] = s
		}
	}
	return t.outlasts
}

func (t *times) touch(f file, created bool, now int64) {
	if !f.exists() || !f.onDisk() && !created {
		return
	}
	if t.stamps == nil {
		t.stamps = map[inode]stamp{}
	}
	var actual syscall.Timeval
	_ = syscall.Gettimeofday(&actual) // it cannot fail
	s := t.stamps[f.inode]
	if created {
		s = stamp{fresh: t.running}
	}
	s.virtual, s.actual, s.ownChange = now, actual.Nano(), false
	t.stamps[f.inode] = s
	t.outlasts = t.outlasts || !s.fresh && f.inode != t.temp
}

// keepTimes notes what a call that succeeded has changed, or amends what it has read.
func (p *Process) keepTimes(c *abi.Call, pending *Pending, w World) {
	t := &p.times
	first, second := namesOf(c)
	switch c.Trap {
	case syscall.SYS_WRITE, syscall.SYS_PWRITE64, syscall.SYS_WRITEV, syscall.SYS_FTRUNCATE, syscall.SYS_FALLOCATE, syscall.SYS_SENDFILE:
		t.touch(p.open(descriptor(c.Args[0])), false, w.Now)
	case syscall.SYS_SPLICE, sysCopyFileRange:
		t.touch(p.open(descriptor(c.Args[2])), false, w.Now)
	case syscall.SYS_TRUNCATE:
		t.touch(find(first.dir, first.path, 0), false, w.Now)
	case syscall.SYS_OPENAT:
		if pending.creates || c.Args[2]&syscall.O_TRUNC != 0 {
			t.touch(p.open(int(c.R1)), pending.creates, w.Now)
		}
		if !pending.creates {
			return
		}
	case syscall.SYS_MKDIRAT, syscall.SYS_MKNODAT, syscall.SYS_SYMLINKAT:
		made := find(first.dir, first.path, atNoFollow)
		t.touch(made, true, w.Now)
		delete(p.places, made.inode) // a folder that is gone may have had the number
	case syscall.SYS_UTIMENSAT:
		t.set(find(first.dir, first.path, c.Args[3]), c.Args[2], w.Now)
	case syscall.SYS_FSTAT:
		t.amendStat(memory[syscall.Stat_t](c.Args[1]), w)
	case sysFstatat:
		t.amendStat(memory[syscall.Stat_t](c.Args[2]), w)
	case sysStatx:
		t.amendStatx(memory[statx](c.Args[4]), w)
	}
	for _, n := range [...]name{first, second} {
		if n.action == names {
			t.touch(n.folder(), false, w.Now)
		}
	}
}

// set notes that the program has given a file the two times at arg, or the present if that is 0.
func (t *times) set(f file, arg uintptr, now int64) {
	const present, unchanged = 1<<30 - 1, 1<<30 - 2
	given := [2]syscall.Timespec{{Nsec: present}, {Nsec: present}}
	if arg != 0 {
		given = *memory[[2]syscall.Timespec](arg)
	}
	if given[1].Nsec == present {
		t.touch(f, false, now)
	}
	s, known := t.stamps[f.inode]
	if !known {
		return
	}
	if given[0].Nsec != unchanged {
		s.ownAccess = given[0].Nsec != present
	}
	if given[1].Nsec != unchanged {
		s.ownChange = given[1].Nsec != present
	}
	t.stamps[f.inode] = s
}

func (t *times) amend(i inode, accessed, modified, changed *syscall.Timespec, w World) {
	s, known := t.stamps[i]
	if !known || w.Shared && modified.Nano() > s.actual {
		return
	}
	*changed = syscall.NsecToTimespec(s.virtual)
	if !s.ownAccess {
		*accessed = *changed
	}
	if !s.ownChange {
		*modified = *changed
	}
}

func (t *times) amendStat(s *syscall.Stat_t, w World) {
	t.amend(fileOf(s).inode, &s.Atim, &s.Mtim, &s.Ctim, w)
}

// statx is the start of what that call fills in. On these processors its times look like a Timespec.
type statx struct {
	_                              [32]byte
	number                         uint64
	_                              [24]byte
	accessed, _, changed, modified syscall.Timespec
	_                              [8]byte
	major, minor                   uint32
}

func (t *times) amendStatx(s *statx, w World) {
	major, minor := uint64(s.major), uint64(s.minor)
	device := minor&0xff | major&0xfff<<8 | minor>>8<<20 | major>>12<<44
	t.amend(inode{device, s.number}, &s.accessed, &s.modified, &s.changed, w)
}
