package tcpip

// What sockets of both protocols have in common.

import "syscall"

// Protocol is TCP or UDP.
type Protocol uint8

// The protocols.
const (
	TCP Protocol = iota
	UDP
)

// Events say which calls would not return EAGAIN.
type Events uint8

// The events.
const (
	Readable Events = 1 << iota
	Writable
)

type state uint8

const (
	fresh state = iota
	listening
	connecting // to another host
	connected
	ended // by a reset, or by both ends' finishing
)

// Options are those that change what the model does. An accepted socket has its listener's.
type Options struct {
	ReuseAddr, ReusePort, V6Only bool
	// SendBuffer and ReceiveBuffer are in bytes, as getsockopt reports them.
	SendBuffer, ReceiveBuffer int
	// Lingers, with no LingerSeconds, makes Close reset the connection. Waiting for longer is up to the caller.
	Lingers       bool
	LingerSeconds int
	Timeouts
}

// The sizes of buffers. Linux starts a TCP send buffer smaller, and on loopback soon raises it to this.
const (
	tcpSendBuffer, tcpReceiveBuffer = 4 << 20, 128 << 10
	udpBuffer                       = 208 << 10
	leastSendBuffer                 = 4608
	leastReceiveBuffer              = 2304
	mostAskedFor                    = 4 << 20
)

// Socket is a listener, one end of a connection, or a UDP socket.
type Socket struct {
	Options
	Protocol Protocol
	IPv6     bool
	// Lasting sockets keep their ports when the host is reset.
	Lasting bool
	// Notify, if set, is told when the socket may have become ready.
	Notify func(Events)

	host                *Host
	state               state
	local, remote       Addr
	readShut, writeShut bool
	// pending is an error that the next call reports, once.
	pending syscall.Errno

	tcpState
	remoteState
	udpState
}

// Socket returns a new one.
func (h *Host) Socket(protocol Protocol, ipv6 bool) *Socket {
	s := &Socket{host: h, Protocol: protocol, IPv6: ipv6}
	s.SendBuffer, s.ReceiveBuffer = tcpSendBuffer, tcpReceiveBuffer
	if protocol == UDP {
		s.SendBuffer, s.ReceiveBuffer = udpBuffer, udpBuffer
	}
	if !ipv6 {
		s.local.IP = any4
	}
	return s
}

// SetSendBuffer is SO_SNDBUF. Linux doubles the size, for its own bookkeeping.
func (s *Socket) SetSendBuffer(size uint32) {
	s.SendBuffer = max(2*int(min(size, mostAskedFor)), leastSendBuffer)
	s.notify(s.Ready() & Writable)
}

// SetReceiveBuffer is SO_RCVBUF.
func (s *Socket) SetReceiveBuffer(size uint32) {
	s.ReceiveBuffer = max(2*int(min(size, mostAskedFor)), leastReceiveBuffer)
	if s.peer != nil {
		s.peer.transmit()
	}
}

// Host is the one that s belongs to.
func (s *Socket) Host() *Host { return s.host }

// Local is getsockname.
func (s *Socket) Local() Addr { return s.local }

// Remote is getpeername, and the address that s was last connected to.
func (s *Socket) Remote() (Addr, syscall.Errno) {
	if s.state != connected {
		return s.remote, syscall.ENOTCONN
	}
	return s.remote, 0
}

// TakeError is SO_ERROR.
func (s *Socket) TakeError() syscall.Errno {
	err := s.pending
	s.pending = 0
	return err
}

// Failed reports whether TakeError would return one.
func (s *Socket) Failed() bool { return s.pending != 0 }

// Shut reports whether nothing more will arrive, and whether nothing more can be sent.
func (s *Socket) Shut() (reading, writing bool) { return s.readShut, s.writeShut }

// Ready is poll.
func (s *Socket) Ready() (events Events) {
	if s.Failed() || s.readShut || s.inbox.arrived > 0 || len(s.backlog) > 0 || len(s.datagrams) > 0 {
		events |= Readable
	}
	if s.Failed() || s.writeShut || s.state != listening && s.state != connecting && s.roomy() {
		events |= Writable
	}
	return events
}

// Unread is how much the next read could return.
func (s *Socket) Unread() int {
	if len(s.datagrams) > 0 {
		return len(s.datagrams[0].Data)
	}
	return s.inbox.arrived
}

func (s *Socket) notify(events Events) {
	if s.Notify != nil && events != 0 {
		s.Notify(events)
	}
}

// Connect makes a TCP connection, or fixes whom a UDP socket talks to. If another host is slow to answer, it
// returns EINPROGRESS, and s becomes writable once that is over.
func (s *Socket) Connect(to Addr) syscall.Errno {
	if s.state == connecting {
		return syscall.EALREADY
	}
	if s.Protocol == TCP && s.state != fresh {
		return syscall.EISCONN
	}
	from, to, err := s.route(to)
	if err == 0 && s.Protocol == TCP && s.host.isOther(to.IP) {
		return s.dial(from, to)
	}
	if err == 0 && s.Protocol == TCP {
		err = s.handshake(from, to)
	}
	if err == 0 {
		s.state, s.local, s.remote = connected, from, to
	}
	return err
}

// Shutdown ends reading, writing or both. Like Linux, it does so even if it reports ENOTCONN.
func (s *Socket) Shutdown(reading, writing bool) syscall.Errno {
	if s.state == listening {
		if reading {
			s.stopListening()
		}
		return 0
	}
	_, err := s.Remote()
	s.readShut = s.readShut || reading
	s.writeShut = s.writeShut || writing
	s.transmit()
	s.notify(s.Ready())
	return err
}

// Close frees the port. What was written to a connection is still delivered, unless it is reset.
func (s *Socket) Close() {
	s.unbind()
	s.datagrams = nil
	switch {
	case s.state == listening:
		s.stopListening()
	case s.state == connected && s.Protocol == TCP:
		s.hangUp()
	case s.state == connecting:
		s.abort()
	}
}

// Kill is Close for a process that dies. It resets a connection.
func (s *Socket) Kill() {
	s.Lingers, s.LingerSeconds = true, 0
	s.Close()
}
