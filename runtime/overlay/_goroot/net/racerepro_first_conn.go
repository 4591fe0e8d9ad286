//go:build unix

package net

// The first loopback TCP in memory: moving bytes.
//
// It serves the first rules, and macOS. Old recordings depend on its steps and its frames, so it must not change.

import (
	"internal/poll"
	"io"
	"os"
	"sync"
	"syscall"
	"time"
)

// rrBufferSize is about what a kernel buffers for a loopback connection.
const rrBufferSize = 4 << 20

// rrSocket is a listener, or one end of a connection.
type rrSocket struct {
	*rrMonitor
	fd  *netFD
	run uint64

	backlog []*rrSocket
	peer    *rrSocket
	inbox   []byte

	readDeadline, writeDeadline time.Time
	closed, readShut, writeShut bool
	reset                       bool // the connection was aborted
	broken                      bool // a write has reached a closed peer
	writing                     bool // a Write is half done
}

// await waits for ready, unless the socket is closed or the deadline passes.
func (s *rrSocket) await(deadline *time.Time, ready func() bool) error {
	for {
		if s.closed {
			return poll.ErrNetClosing
		}
		var left time.Duration
		if !deadline.IsZero() {
			if left = time.Until(*deadline); left <= 0 {
				return os.ErrDeadlineExceeded
			}
		}
		if ready() {
			return nil
		}
		if s.changed == nil {
			s.changed = make(chan struct{})
		}
		changed := s.changed
		s.mu.Unlock()
		if left == 0 {
			<-changed
		} else {
			timer := time.NewTimer(left)
			select {
			case <-changed:
			case <-timer.C:
			}
			timer.Stop()
		}
		s.mu.Lock()
	}
}

func (s *rrSocket) readable() bool {
	return len(s.inbox) > 0 || s.reset || s.readShut || s.peer.writeShut || s.peer.closed
}

func (s *rrSocket) writable() bool {
	return len(s.peer.inbox) < rrBufferSize || s.reset || s.writeShut || s.peer.closed
}

// take reads from a readable socket. Like the system call, it returns 0 at the end of the stream.
func (s *rrSocket) take(p []byte) (int, error) {
	if s.reset {
		return 0, syscall.ECONNRESET
	}
	if len(s.inbox) >= rrBufferSize {
		s.broadcast()
	}
	n := copy(p, s.inbox)
	s.inbox = s.inbox[n:]
	return n, nil
}

// give writes what fits to a writable socket.
func (s *rrSocket) give(p []byte) (int, error) {
	switch {
	case s.reset || s.writeShut || s.broken:
		return 0, syscall.EPIPE
	case s.peer.closed: // TCP learns of this only from the answer to a write
		s.broken = true
		return len(p), nil
	}
	n := min(len(p), rrBufferSize-len(s.peer.inbox))
	s.peer.inbox = append(s.peer.inbox, p[:n]...)
	s.broadcast()
	return n, nil
}

func (s *rrSocket) read(p []byte) (int, error) {
	defer s.leave(s.enter())
	if len(p) == 0 && !s.closed {
		return 0, nil
	}
	if err := s.await(&s.readDeadline, s.readable); err != nil {
		return 0, err
	}
	n, err := s.take(p)
	if n == 0 && err == nil {
		return 0, io.EOF
	}
	return n, wrapSyscallError("read", err)
}

func (s *rrSocket) write(p []byte) (written int, err error) {
	defer s.leave(s.enter())
	if err := s.await(&s.writeDeadline, func() bool { return !s.writing }); err != nil {
		return 0, err
	}
	s.writing = true
	for written < len(p) && err == nil {
		if err = s.await(&s.writeDeadline, s.writable); err == nil {
			var n int
			n, err = s.give(p[written:])
			written += n
		}
	}
	s.writing = false
	s.broadcast()
	return written, wrapSyscallError("write", err)
}

func (s *rrSocket) writeBuffers(v *Buffers) (int64, error) {
	var joined []byte
	for _, b := range *v {
		joined = append(joined, b...)
	}
	n, err := s.write(joined)
	v.consume(int64(n))
	return int64(n), err
}

// update applies a change that waiters must notice.
func (s *rrSocket) update(change func()) error {
	defer s.leave(s.enter())
	if s.closed {
		return poll.ErrNetClosing
	}
	change()
	s.broadcast()
	return nil
}

func (s *rrSocket) close() error {
	return s.update(func() {
		s.closed, s.inbox = true, nil
		if s.peer == nil {
			s.stopListening()
		}
	})
}

func (s *rrSocket) shutdown(how int) error {
	return s.update(func() {
		s.readShut = s.readShut || how == syscall.SHUT_RD
		s.writeShut = s.writeShut || how == syscall.SHUT_WR
	})
}

func (s *rrSocket) setDeadline(t time.Time, read, write bool) error {
	return s.update(func() {
		if read {
			s.readDeadline = t
		}
		if write {
			s.writeDeadline = t
		}
	})
}

func rrInMemory(r io.Reader) bool {
	if limited, ok := r.(*io.LimitedReader); ok {
		r = limited.R
	}
	switch c := r.(type) {
	case *TCPConn:
		return c.fd.rr != nil
	case tcpConnWithoutWriteTo:
		return c.fd.rr != nil
	}
	return false
}

// rrLent holds the sockets whose descriptors are lent to a RawConn callback.
var rrLent struct {
	sync.Mutex
	sockets []*rrSocket
}

// raw serves RawConn.Read and RawConn.Write, which libraries such as gRPC pair with system calls.
func (s *rrSocket) raw(write bool, f func(fd uintptr) bool) error {
	deadline, ready := &s.readDeadline, s.readable
	if write {
		deadline, ready = &s.writeDeadline, s.writable
	}
	slot := s.lend()
	defer rrReturn(slot)
	for until := func() bool { return true }; ; until = ready {
		entered := s.enter()
		err := s.await(deadline, until)
		s.leave(entered)
		if err != nil || f(uintptr(syscall.RacereproFirstFD+slot)) {
			return err
		}
	}
}

func (s *rrSocket) lend() int {
	rrLent.Lock()
	defer rrLent.Unlock()
	for slot, lent := range rrLent.sockets {
		if lent == nil {
			rrLent.sockets[slot] = s
			return slot
		}
	}
	rrLent.sockets = append(rrLent.sockets, s)
	return len(rrLent.sockets) - 1
}

func rrReturn(slot int) {
	rrLent.Lock()
	defer rrLent.Unlock()
	rrLent.sockets[slot] = nil
}

func init() {
	if !rrFirstTCP() {
		return
	}
	syscall.RacereproIO = func(fd int, p []byte, write bool) (int, error) {
		var s *rrSocket
		rrLent.Lock()
		if slot := fd - syscall.RacereproFirstFD; slot < len(rrLent.sockets) {
			s = rrLent.sockets[slot]
		}
		rrLent.Unlock()
		if s == nil {
			return -1, syscall.EBADF
		}
		defer s.leave(s.enter())
		if write && s.writable() {
			return s.give(p)
		} else if !write && s.readable() {
			return s.take(p)
		}
		return -1, syscall.EAGAIN
	}
}
