//go:build linux && (amd64 || arm64)

package sockets

// The calls that move bytes.

import (
	"io"
	"math"
	"syscall"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/tcpip"
)

// receipt describes what was received.
type receipt struct {
	// length is what the call returns.
	length    int
	truncated bool
	from, to  tcpip.Addr
}

func (f *file) receive(p []byte, flags int) (receipt, syscall.Errno) {
	if flags&syscall.MSG_ERRQUEUE != 0 {
		return receipt{}, syscall.EAGAIN
	}
	got, err := f.receiveNow(p, flags)
	for f.waited(err, reading, flags) {
		got, err = f.receiveNow(p, flags)
	}
	wantsAll := flags&(syscall.MSG_WAITALL|syscall.MSG_PEEK) == syscall.MSG_WAITALL && f.Protocol == tcpip.TCP
	for wantsAll && 0 < got.length && got.length < len(p) && (f.Unread() > 0 || !f.Failed()) {
		more, _ := f.receive(p[got.length:], flags&^syscall.MSG_WAITALL) // an error leaves what was read
		got.length += more.length
		wantsAll = more.length > 0
	}
	return got, err
}

func (f *file) receiveNow(p []byte, flags int) (receipt, syscall.Errno) {
	peek := flags&syscall.MSG_PEEK != 0
	if f.Protocol == tcpip.TCP {
		if flags&syscall.MSG_OOB != 0 {
			return receipt{}, syscall.EINVAL
		}
		n, err := f.Read(p[:f.cut(len(p))], peek)
		if peek {
			f.shown = max(f.shown, n)
		} else {
			f.shown = max(f.shown-n, 0)
		}
		return receipt{length: n}, err
	}
	f.collect()
	d, err := f.Receive(peek)
	got := receipt{length: copy(p, d.Data), truncated: len(d.Data) > len(p), from: d.From, to: d.To}
	if flags&syscall.MSG_TRUNC != 0 {
		got.length = len(d.Data)
	}
	return got, err
}

func (f *file) putSender(got receipt, name unsafe.Pointer, length *uint32) {
	if f.Protocol == tcpip.UDP {
		f.putAddress(got.from, name, length)
	} else if length != nil {
		*length = 0
	}
}

func (f *file) send(p, name, control []byte, flags int) (int, syscall.Errno) {
	if flags&syscall.MSG_OOB != 0 || flags&syscall.MSG_MORE != 0 && f.Protocol == tcpip.UDP {
		return 0, giveUp("sends with MSG_OOB or MSG_MORE on")
	}
	if f.Protocol == tcpip.UDP {
		if err := f.sendDatagram(p, name, control); err != 0 {
			return 0, err
		}
		return len(p), 0
	}
	for sent := 0; ; {
		charge(min(len(p)-sent, f.Room()))
		n, err := f.Write(p[sent:])
		sent += n
		switch {
		case sent == len(p) && err == 0:
			return sent, 0
		case err == 0 && !f.Failed(), f.waited(err, writing, flags) && (sent == 0 || !f.Failed()):
		case sent > 0: // the next call reports the error
			return sent, 0
		default:
			return 0, err
		}
	}
}

func (f *file) sendDatagram(p, name, control []byte) syscall.Errno {
	var to *tcpip.Addr
	if len(name) > 0 {
		named, err := parseAddress(name)
		if err != 0 {
			return err
		}
		to = &named
	}
	d, err := f.Address(p, to)
	if err != 0 {
		return err
	}
	charge(len(p))
	if !applyControl(control, &d.From) {
		return giveUp("sends an unusual control message on")
	}
	if !inCluster() && (!d.To.IP.IsLocal() || !system.host.Knows(tcpip.UDP, d.To.Port)) {
		taken, err := f.sendOutside(d)
		if taken || err != 0 {
			return err
		}
	}
	f.Send(d)
	return 0
}

func buffersOf(m *syscall.Msghdr) []syscall.Iovec {
	if m.Iov == nil {
		return nil
	}
	return unsafe.Slice(m.Iov, m.Iovlen)
}

// mostAtOnce bounds what is worth gathering for one call that writes.
func (f *file) mostAtOnce() int {
	if f.blocking || f.Protocol == tcpip.UDP {
		return math.MaxInt32
	}
	return max(f.Room(), 1)
}

func (f *file) sendMessage(m *syscall.Msghdr, flags int) (int, syscall.Errno) {
	var joined []byte
	buffers, most := buffersOf(m), f.mostAtOnce()
	for _, b := range buffers {
		part := bytesAt(unsafe.Pointer(b.Base), min(int(b.Len), most-len(joined)))
		if len(buffers) == 1 { // some tests count allocations
			joined = part
		} else {
			joined = append(joined, part...)
		}
	}
	name := bytesAt(unsafe.Pointer(m.Name), int(m.Namelen))
	return f.send(joined, name, bytesAt(unsafe.Pointer(m.Control), int(m.Controllen)), flags)
}

// sendFile sends from a real file, at offset or else at the file's own.
func (f *file) sendFile(source int, offset *int64, count int) (int, syscall.Errno) {
	const mostRead = 1 << 20
	at, err := syscall.Seek(source, 0, io.SeekCurrent)
	if err != nil {
		return 0, syscall.EINVAL
	}
	if offset != nil {
		at = *offset
	}
	p := make([]byte, min(count, f.mostAtOnce(), mostRead))
	n, err := syscall.Pread(source, p, at)
	if err != nil {
		return 0, syscall.EINVAL
	}
	if n == 0 {
		return 0, 0
	}
	sent, errno := f.send(p[:n], nil, nil, 0)
	if offset != nil {
		*offset += int64(sent)
	} else {
		_, _ = syscall.Seek(source, int64(sent), io.SeekCurrent) // it has just worked
	}
	return sent, errno
}

func (f *file) receiveInto(buffers []syscall.Iovec, flags int) (receipt, syscall.Errno) {
	if len(buffers) == 1 {
		return f.receive(bytesAt(unsafe.Pointer(buffers[0].Base), int(buffers[0].Len)), flags)
	}
	room := 0
	for _, b := range buffers {
		room += int(b.Len)
	}
	joined := make([]byte, room)
	got, err := f.receive(joined, flags)
	joined = joined[:min(got.length, room)]
	for _, b := range buffers {
		joined = joined[copy(bytesAt(unsafe.Pointer(b.Base), int(b.Len)), joined):]
	}
	return got, err
}

func (f *file) receiveMessage(m *syscall.Msghdr, flags int) (int, syscall.Errno) {
	got, err := f.receiveInto(buffersOf(m), flags)
	if err != 0 {
		return 0, err
	}
	f.putSender(got, unsafe.Pointer(m.Name), &m.Namelen)
	control := f.controlFor(got)
	m.Controllen = uint64(copy(bytesAt(unsafe.Pointer(m.Control), int(m.Controllen)), control))
	m.Flags = int32(flags & syscall.MSG_CMSG_CLOEXEC)
	if got.truncated {
		m.Flags |= syscall.MSG_TRUNC
	}
	if int(m.Controllen) < len(control) {
		m.Flags |= syscall.MSG_CTRUNC
	}
	return got.length, 0
}

// batchEntry is Linux's struct mmsghdr.
type batchEntry struct {
	message syscall.Msghdr
	length  uint32
}

func (f *file) batch(entries []batchEntry, flags int, receives bool) (int, syscall.Errno) {
	for i := range entries {
		var (
			n   int
			err syscall.Errno
		)
		switch {
		case i > 0 && f.Failed(): // that is for the next call to report
			return i, 0
		case receives:
			n, err = f.receiveMessage(&entries[i].message, flags)
		default:
			n, err = f.sendMessage(&entries[i].message, flags)
		}
		if err != 0 && i == 0 {
			return 0, err
		} else if err != 0 {
			return i, 0
		}
		entries[i].length = uint32(n)
		if flags&syscall.MSG_WAITFORONE != 0 {
			flags |= syscall.MSG_DONTWAIT
		}
	}
	return len(entries), 0
}
