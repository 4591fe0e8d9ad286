package kernel

// Telling package disk of the calls that make, move and remove names.

import (
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/disk"
	"github.com/racerepro/racerepro/internal/inproc/hosts"
)

// entry returns the place of a name, wherever symbolic links lead on the way to it.
func (p *Process) entry(n name) disk.Entry {
	_, last := n.split()
	if last == "" || last == "." || last == ".." { // no call can change these
		return disk.Entry{}
	}
	return disk.Entry{Folder: p.cluster.set.Folder(n.folder().id()), Name: strings.Clone(last)}
}

func (p *Process) prepareOpen(c *abi.Call, pending *Pending, w World) {
	const unnamed = 0x400000 // O_TMPFILE, but for its O_DIRECTORY
	set := &p.cluster.set
	at, _ := namesOf(c)
	flags := c.Args[2]
	target := find(at.dir, at.path, 0)
	e := disk.Entry{}
	if flags&unnamed != 0 {
		e.Folder = set.Folder(target.id())
	} else if pending.creates {
		e = p.entry(at)
	}
	existing := set.File(target.id())
	if flags&syscall.O_TRUNC != 0 && existing != nil {
		p.prepareTruncation(existing, at, 0, pending)
	}
	if existing != nil || e.Folder != nil && find(at.dir, at.path, atNoFollow).kind != syscall.S_IFLNK {
		c.Args[2] &^= syscall.O_SYNC // a sync only takes virtual time
	}
	truncated := pending.after
	pending.after = func(c *abi.Call) {
		if truncated != nil {
			truncated(c)
		}
		if c.Errno != 0 {
			return
		}
		fd := int(c.R1)
		made := p.open(fd)
		p.cluster.opened[fd] = opening{owner: w.Host, inode: made.inode, syncFlags: flags & syscall.O_SYNC}
		if pending.creates && find(at.dir, at.path, atNoFollow) != made { // it is where a dangling link pointed
			path, _ := os.Readlink("/proc/self/fd/" + strconv.Itoa(fd)) // if that fails, it is on no disk
			e = p.entry(name{dir: atCwd, path: path})
		}
		if pending.creates || flags&unnamed != 0 {
			set.Made(e, made.id(), disk.RegularFile)
			matters(e)
		}
	}
}

func (p *Process) prepareNaming(c *abi.Call, pending *Pending) {
	const exchange = 2 // RENAME_EXCHANGE
	set := &p.cluster.set
	first, second := namesOf(c)
	from, to := p.entry(first), disk.Entry{}
	if second.action != unknown {
		to = p.entry(second)
	}
	done := func(worked bool) {
		if worked {
			made := find(first.dir, first.path, atNoFollow)
			set.Made(from, made.id(), made.diskKind())
		}
	}
	switch c.Trap {
	case syscall.SYS_LINKAT:
		done = func(worked bool) {
			if worked {
				set.Linked(to, find(second.dir, second.path, atNoFollow).id())
			}
		}
	case syscall.SYS_UNLINKAT:
		done = set.Removing(from)
	case syscall.SYS_RENAMEAT, sysRenameat2:
		source := find(first.dir, first.path, atNoFollow)
		if !source.exists() || source == find(second.dir, second.path, atNoFollow) { // it fails, or does nothing
			return
		}
		done = set.Renaming(from, to, c.Trap == sysRenameat2 && c.Args[4]&exchange != 0)
	}
	pending.after = func(c *abi.Call) {
		done(c.Errno == 0)
		if c.Errno == 0 {
			matters(from, to)
		}
	}
}

func (f file) diskKind() disk.Kind {
	switch f.kind {
	case syscall.S_IFREG:
		return disk.RegularFile
	case syscall.S_IFDIR:
		return disk.EmptyFolder
	}
	return disk.Special
}

// matters draws faults to the step in progress, if it has changed a name on a disk.
func matters(entries ...disk.Entry) {
	for _, e := range entries {
		if e.Folder != nil {
			hosts.Engine.Matters()
			return
		}
	}
}
