package kernel

// What the hosts of a run hold in the kernel: a disk each, descriptors and mappings. File locks go with those.

import (
	"errors"
	"strconv"
	"strings"
	"syscall"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/disk"
	"github.com/racerepro/racerepro/internal/inproc/hosts"
)

// cluster lasts from its first host until the run ends, or begins another.
type cluster struct {
	set      disk.Set
	diskOf   map[*hosts.Host]*disk.Disk
	hostOf   map[*disk.Disk]*hosts.Host
	opened   map[int]opening
	mappings mappings
}

// opening is a descriptor that was made in the run.
type opening struct {
	// owner is nil for the test's own.
	owner *hosts.Host
	// inode tells it from a later one with its number, in case it was closed unseen.
	inode
	// syncFlags holds the O_SYNC or O_DSYNC that the kernel was spared.
	syncFlags uintptr
}

func (i inode) id() disk.ID { return disk.ID{Device: i.device, Number: i.number} }

// noDisk is the folder of a host whose disk could not be made. Nothing can be created below it, whereas an
// empty path would send the host's files to the working folder.
const noDisk = "/dev/null/no-disk"

// AddDisk gives a host its folder, which the end of the run removes. The time is the wall clock's.
func (p *Process) AddDisk(h *hosts.Host, now int64) error {
	h.Dir = noDisk
	if p.temp.path == "" {
		return errors.New("the process has no temporary folder of its own")
	}
	if p.cluster == nil {
		p.cluster = &cluster{diskOf: map[*hosts.Host]*disk.Disk{}, hostOf: map[*disk.Disk]*hosts.Host{}, opened: map[int]opening{}}
		p.cluster.set.Remade = func(id disk.ID) {
			made := inode{id.Device, id.Number}
			p.times.touch(file{made, syscall.S_IFDIR}, true, now)
			delete(p.places, made)
		}
	}
	p.temp.used = true
	p.disks++
	d, err := p.cluster.set.Add(p.temp.path + "/" + folderName(p.disks, h))
	if err != nil {
		return err
	}
	p.cluster.diskOf[h], p.cluster.hostOf[d], h.Dir = d, h, d.Dir()
	return nil
}

// folderName is short, to leave room in the path of a Unix socket, and plain whatever the host is called.
// The number sets apart the hosts of clusters that follow each other in one run.
func folderName(number int, h *hosts.Host) string {
	const longest, plain = 16, "abcdefghijklmnopqrstuvwxyz0123456789-"
	name := strings.Map(func(r rune) rune {
		if strings.ContainsRune(plain, r) {
			return r
		}
		return '_'
	}, strings.ToLower(h.Name))
	return "host" + strconv.Itoa(number) + "-" + name[:min(len(name), longest)]
}

// Claim gives a host a descriptor that was made unseen. One that is known keeps its owner.
func (p *Process) Claim(h *hosts.Host, fd int) {
	if p.cluster == nil {
		return
	}
	delete(p.descriptors, fd)
	o, known := p.cluster.opened[fd]
	if now := p.open(fd).inode; !known || o.inode != now {
		p.cluster.opened[fd] = opening{owner: h, inode: now}
	}
}

// CloseAll does what the death of a host's process does.
func (p *Process) CloseAll(h *hosts.Host) {
	k := p.cluster
	if k == nil {
		return
	}
	p.Forget()
	for fd, o := range k.opened {
		if o.owner != h {
			continue
		}
		if p.open(fd).inode == o.inode {
			closeUnseen(fd)
			p.closed(fd)
			p.unclosed = max(0, p.unclosed-1)
		}
		delete(k.opened, fd)
	}
	p.unclosed++ // it may have had one that was neither seen nor claimed
	p.stray += k.mappings.release(h)
	if d := k.diskOf[h]; d != nil {
		d.Release()
	}
}

// closeUnseen is for a descriptor whose owner will never hear of an error.
func closeUnseen(fd int) { _, _, _ = syscall.RawSyscall(syscall.SYS_CLOSE, uintptr(fd), 0, 0) }

// PowerCut follows CloseAll. Its results are those of disk.Disk.PowerCut.
func (p *Process) PowerCut(h *hosts.Host) (lost, spared string) {
	if p.cluster == nil || p.cluster.diskOf[h] == nil {
		return "", ""
	}
	return p.cluster.diskOf[h].PowerCut(hosts.Engine.Outcome)
}

// DiskTrouble returns what has kept the disks from following their model, if anything has.
func (p *Process) DiskTrouble() error {
	if p.cluster == nil {
		return nil
	}
	return p.cluster.set.Err
}

// DropDisks is for the end of a cluster, when all its hosts are dead.
func (p *Process) DropDisks() {
	if p.cluster != nil {
		p.cluster.set.Close()
		p.cluster = nil
	}
}

// prepareOnDisk may answer a call, and may leave in pending what is to follow it.
func (p *Process) prepareOnDisk(c *abi.Call, pending *Pending, w World) {
	if pending.flush != nil {
		pending.flush(c)
		pending.flushed = true
		return
	}
	switch c.Trap {
	case syscall.SYS_MMAP, syscall.SYS_MUNMAP, syscall.SYS_MREMAP, syscall.SYS_MPROTECT:
		c.Brief = true
	case syscall.SYS_FSYNC, syscall.SYS_FDATASYNC, syscall.SYS_MSYNC, syscall.SYS_SYNC, sysSyncfs:
		p.prepareSync(c, w)
	case syscall.SYS_OPENAT:
		p.prepareOpen(c, pending, w)
	case syscall.SYS_TRUNCATE, syscall.SYS_FTRUNCATE, syscall.SYS_FALLOCATE:
		p.prepareResize(c, pending)
	case syscall.SYS_MKDIRAT, syscall.SYS_MKNODAT, syscall.SYS_SYMLINKAT, syscall.SYS_LINKAT, syscall.SYS_UNLINKAT,
		syscall.SYS_RENAMEAT, sysRenameat2:
		p.prepareNaming(c, pending)
	case syscall.SYS_CLOSE:
		if f := p.diskFile(descriptor(c.Args[0])); f != nil {
			f.Release()
		}
	default:
		p.prepareWrite(c, pending, w)
	}
}

func (p *Process) finishOnDisk(c *abi.Call, pending *Pending, w World, e *Effect) {
	k := p.cluster
	fd := descriptor(c.Args[0])
	if c.Trap == syscall.SYS_CLOSE {
		delete(k.opened, fd)
	}
	if c.Errno == 0 {
		p.noteDescriptor(c, w)
		k.mappings.note(c, w.Host, p)
	}
	if pending.after != nil {
		pending.after(c)
		pending.after = nil
	}
	if pending.flush != nil {
		e.Again, e.Pauses = true, true
	}
}

// noteDescriptor follows a call that has succeeded.
func (p *Process) noteDescriptor(c *abi.Call, w World) {
	const sysOpenat2 = 437
	k := p.cluster
	o := opening{owner: w.Host}
	command := c.Args[1]
	switch c.Trap {
	case syscall.SYS_BIND, syscall.SYS_CONNECT:
		p.Claim(w.Host, descriptor(c.Args[0]))
		return
	case syscall.SYS_OPENAT, sysOpenat2, syscall.SYS_ACCEPT, syscall.SYS_ACCEPT4, syscall.SYS_EVENTFD2, sysMemfdCreate:
	case syscall.SYS_DUP, syscall.SYS_DUP3, sysDup2:
		o.syncFlags = k.opened[descriptor(c.Args[0])].syncFlags
	case syscall.SYS_FCNTL:
		o.syncFlags = k.opened[descriptor(c.Args[0])].syncFlags
		if command == syscall.F_GETFL {
			c.R1 |= o.syncFlags
		}
		if command != syscall.F_DUPFD && command != syscall.F_DUPFD_CLOEXEC {
			return
		}
	default:
		return
	}
	fd := int(c.R1)
	if fd > syscall.Stderr { // the standard streams stay the process's, wherever a host points them
		delete(p.descriptors, fd)
		o.inode = p.open(fd).inode
		k.opened[fd] = o
	}
}

// diskFile returns the file behind a descriptor, or nil if that is on no host's disk.
func (p *Process) diskFile(fd int) *disk.File { return p.cluster.set.File(p.open(fd).id()) }
