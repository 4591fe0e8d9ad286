package kernel

// Finding out which file a descriptor or a name stands for.

import (
	"syscall"
	"unsafe"
)

// inode identifies a file.
type inode struct{ device, number uint64 }

// file is the zero value if there is none.
type file struct {
	inode
	kind uint32
}

func fileOf(s *syscall.Stat_t) file { return file{inode{s.Dev, s.Ino}, s.Mode & syscall.S_IFMT} }

// onDisk reports whether a call on f never waits for another.
func (f file) onDisk() bool { return f.kind == syscall.S_IFREG || f.kind == syscall.S_IFDIR }

func (f file) exists() bool { return f != file{} }

// open returns the file that a descriptor stands for.
func (p *Process) open(fd int) file {
	f, known := p.descriptors[fd]
	if known {
		return f
	}
	var s syscall.Stat_t
	_, _, errno := syscall.RawSyscall(syscall.SYS_FSTAT, uintptr(fd), uintptr(unsafe.Pointer(&s)), 0)
	if errno != 0 {
		return file{}
	}
	if p.descriptors == nil {
		p.descriptors = map[int]file{}
	}
	p.descriptors[fd] = fileOf(&s)
	return fileOf(&s)
}

// Forget is told that some descriptor has been closed, and may now stand for another file.
func (p *Process) Forget() { clear(p.descriptors) }

// find returns the file at a path, or the folder dir if that is empty.
func find(dir int, path string, flags uintptr) file {
	var s syscall.Stat_t
	terminated := append([]byte(path), 0)
	_, _, errno := syscall.RawSyscall6(sysFstatat, uintptr(dir), uintptr(unsafe.Pointer(&terminated[0])), uintptr(unsafe.Pointer(&s)), flags|atEmptyPath, 0, 0)
	if errno != 0 {
		return file{}
	}
	return fileOf(&s)
}

// split returns the path of the folder that holds a name, and its last part.
func (n name) split() (folder, last string) {
	end := len(n.path)
	for end > 1 && n.path[end-1] == '/' {
		end--
	}
	start := end
	for start > 0 && n.path[start-1] != '/' {
		start--
	}
	return n.path[:start], n.path[start:end]
}

// folder returns the one that holds a name.
func (n name) folder() file {
	path, _ := n.split()
	return find(n.dir, path, 0)
}
