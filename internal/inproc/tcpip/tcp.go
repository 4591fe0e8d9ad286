package tcpip

// Connections.
//
// Bytes are first in the writer's send queue, and then in the reader's receive queue. Only transmit moves
// them on, as far as there is room, and it is called whenever there may be more to move.
//
// A reset empties the send queues, and leaves the receive queues to be read. So a server that writes 1 MB and
// closes has most of it still to send. If its client now writes, the closed socket answers with a reset,
// and the client reads 128 KB and then ECONNRESET.

import (
	"cmp"
	"slices"
	"syscall"
)

// segmentSize is the most that loopback carries in one packet.
const segmentSize = 65483

// stream holds the unread bytes of one direction. The first of them have arrived, and the rest are unsent.
type stream struct {
	data    []byte
	arrived int
}

func (q *stream) unsent() int { return len(q.data) - q.arrived }

func (q *stream) discard(n int) {
	q.arrived -= n
	switch {
	case n < len(q.data):
		q.data = q.data[n:]
	case cap(q.data) <= segmentSize:
		q.data = q.data[:0]
	default:
		q.data = nil
	}
}

type tcpState struct {
	backlog []*Socket
	peer    *Socket
	inbox   stream
	// peerFinished says that the end of the peer's stream has arrived.
	peerFinished bool
}

// Representative returns the same socket for both ends of a TCP connection, and otherwise s.
func (s *Socket) Representative() *Socket {
	switch {
	case s.peer == nil, s.dialed:
		return s
	case s.link != nil, s.peer.local.Port < s.local.Port:
		return s.peer
	}
	return s
}

// Connecting reports whether s waits for another host to answer.
func (s *Socket) Connecting() bool { return s.state == connecting }

// Listening is SO_ACCEPTCONN.
func (s *Socket) Listening() bool { return s.state == listening }

// Listen lets others connect.
func (s *Socket) Listen() syscall.Errno {
	switch {
	case s.Protocol != TCP:
		return syscall.EOPNOTSUPP
	case s.peer != nil || s.link != nil:
		return syscall.EINVAL
	case s.bindIfUnbound() != 0 || s.clashes():
		return syscall.EADDRINUSE
	}
	s.state = listening
	return 0
}

func (s *Socket) handshake(from, to Addr) syscall.Errno {
	for _, other := range s.host.bound[s.port()] {
		if other.state == connected && other.local == from && other.remote == to {
			return syscall.EADDRNOTAVAIL
		}
	}
	listener := s.host.receiver(TCP, from, to)
	if listener == nil {
		return syscall.ECONNREFUSED
	}
	server := &Socket{Options: listener.Options, IPv6: listener.IPv6, host: s.host, state: connected, local: to, remote: from}
	s.peer, server.peer = server, s
	listener.backlog = append(listener.backlog, server)
	listener.notify(Readable)
	return 0
}

// Accept returns the oldest connection, even if that has been reset meanwhile.
func (s *Socket) Accept() (*Socket, syscall.Errno) {
	switch {
	case s.Protocol != TCP:
		return nil, syscall.EOPNOTSUPP
	case s.state != listening:
		return nil, syscall.EINVAL
	case len(s.backlog) == 0:
		return nil, syscall.EAGAIN
	}
	accepted := s.backlog[0]
	s.backlog[0] = nil
	s.backlog = s.backlog[1:]
	return accepted, 0
}

func (s *Socket) stopListening() {
	for _, unaccepted := range s.backlog {
		unaccepted.abort()
	}
	s.state, s.backlog = fresh, nil
	s.notify(Readable)
}

// Unsent is the length of the send queue.
func (s *Socket) Unsent() int {
	switch {
	case s.peer == nil:
		return 0
	case s.link != nil:
		return len(s.outbox.data) + s.unacked
	}
	return s.peer.inbox.unsent()
}

// roomy reports whether a third of the send buffer is free, which is when Linux wakes a writer.
func (s *Socket) roomy() bool { return 3*s.Unsent() <= 2*s.SendBuffer }

// Room is how much a Write would take. If the buffer has any room, a whole segment fits.
func (s *Socket) Room() int {
	if s.Unsent() >= s.SendBuffer {
		return 0
	}
	return max(s.SendBuffer-s.Unsent(), segmentSize)
}

// Write queues as much of p as fits.
func (s *Socket) Write(p []byte) (int, syscall.Errno) {
	if s.state == connecting {
		return 0, syscall.EAGAIN
	}
	if s.Failed() || s.state != connected || s.writeShut {
		return 0, cmp.Or(s.TakeError(), syscall.EPIPE)
	}
	n := min(len(p), s.Room())
	if n == 0 && len(p) > 0 {
		return 0, syscall.EAGAIN
	}
	if s.link == nil {
		s.peer.inbox.data = append(s.peer.inbox.data, p[:n]...)
		s.transmit()
	} else if n > 0 {
		s.writeAway(p[:n])
	}
	return n, 0
}

// Read returns 0 at the end of the stream. With peek, it leaves the bytes to be read again.
func (s *Socket) Read(p []byte, peek bool) (int, syscall.Errno) {
	switch {
	case s.inbox.arrived > 0:
	case s.peerFinished:
		return 0, 0
	case s.Failed() || s.readShut:
		return 0, s.TakeError()
	case s.state != connected && s.state != connecting:
		return 0, syscall.ENOTCONN
	default:
		return 0, syscall.EAGAIN
	}
	n := copy(p, s.inbox.data[:s.inbox.arrived])
	if !peek {
		s.inbox.discard(n)
		s.hear(n)
		s.peer.transmit()
	}
	return n, 0
}

// transmit moves on what s has queued: its bytes, and then the end of its stream.
func (s *Socket) transmit() {
	if s.peer == nil || s.state != connected {
		return
	}
	if s.link != nil {
		s.transmitAway()
		return
	}
	peer, queue := s.peer, &s.peer.inbox
	if queue.unsent() > 0 && peer.readShut && peer.writeShut {
		s.abort()
		return
	}
	if n := min(queue.unsent(), peer.ReceiveBuffer-queue.arrived); n > 0 {
		wasRoomy := s.roomy()
		queue.arrived += n
		peer.notify(Readable)
		if s.roomy() && (!wasRoomy || s.writeShut) {
			s.notify(Writable)
		}
	}
	if queue.unsent() > 0 || !s.writeShut || peer.peerFinished {
		return
	}
	peer.peerFinished, peer.readShut = true, true
	if s.peerFinished {
		s.state, peer.state = ended, ended
	}
	peer.notify(Readable)
}

func (s *Socket) hangUp() {
	abrupt := s.Lingers && s.LingerSeconds == 0
	if s.inbox.arrived > 0 || abrupt {
		s.abort()
		s.inbox = stream{}
		return
	}
	s.readShut, s.writeShut = true, true
	s.transmit()
}

// abort resets both ends.
func (s *Socket) abort() {
	if s.link != nil {
		s.abortAway()
		return
	}
	s.fail(0)
	s.peer.fail(0)
}

// fail ends a connection at one end, with an error for the next call. An error of 0 stands for a reset.
func (s *Socket) fail(err syscall.Errno) {
	if s.state != connected && s.state != connecting {
		return
	}
	s.pending = cmp.Or(err, syscall.ECONNRESET)
	if err == 0 && s.peerFinished && !s.writeShut {
		s.pending = syscall.EPIPE
	}
	s.state, s.readShut, s.writeShut = ended, true, true
	s.inbox.data = slices.Clip(s.inbox.data[:s.inbox.arrived])
	s.outbox, s.unacked = stream{}, 0
	s.notify(Readable | Writable)
}
