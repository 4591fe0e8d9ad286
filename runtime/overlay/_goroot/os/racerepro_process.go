package os

import "unsafe"

//go:linkname rrKill syscall.rrKill
func rrKill(pid, signal int) bool

//go:linkname rrExpose runtime.rrExpose
func rrExpose(file uintptr)

// rrExpose says that f's descriptor means something apart from f: the program has its number, or a peer.
func (f *File) rrExpose() {
	if f != nil {
		rrExpose(uintptr(unsafe.Pointer(f.file)))
	}
}
