package tcpip

// Datagrams. Within a host they arrive at once and in order, and are lost only if the receiver's buffer is full.

import (
	"math/bits"
	"slices"
	"syscall"
)

// Datagram is one that was sent.
type Datagram struct {
	From, To Addr
	Data     []byte
	stamp    int
}

// charge is about how much of a buffer Linux counts for d. It allocates all but large packets in powers of two.
func (d *Datagram) charge() int {
	const smallest, headers, bookkeeping, large = 576, 380, 256, 16 << 10
	size := len(d.Data) + headers
	switch {
	case size <= smallest:
		return smallest + bookkeeping
	case size <= large:
		return 1<<bits.Len(uint(size-1)) + bookkeeping
	}
	return len(d.Data) + smallest + bookkeeping
}

type udpState struct {
	datagrams []Datagram
	charged   int
	// spare is the memory of the datagram that was received last.
	spare []byte
}

// Address makes a datagram of p, which it does not copy. If to is nil, it is for the socket's peer.
func (s *Socket) Address(p []byte, to *Addr) (Datagram, syscall.Errno) {
	const largest4, largest6 = 65507, 65527
	switch {
	case to == nil && s.state != connected:
		return Datagram{}, syscall.EDESTADDRREQ
	case to == nil:
		to = &s.remote
	case to.Port == 0:
		return Datagram{}, syscall.EINVAL
	}
	source, destination, err := s.route(*to)
	switch {
	case err != 0:
	case len(p) > largest6 || len(p) > largest4 && destination.IP.Is4():
		err = syscall.EMSGSIZE
	case s.Failed():
		err = s.TakeError()
	case s.writeShut:
		err = syscall.EPIPE
	}
	return Datagram{From: source, To: destination, Data: p}, err
}

// Send delivers what Address made. If nobody is there and s is connected to that address, its next call fails.
func (s *Socket) Send(d Datagram) {
	if s.host.isOther(d.To.IP) {
		s.sendAway(Datagram{From: d.From, To: d.To, Data: append([]byte(nil), d.Data...)})
		return
	}
	receiver := s.host.receiver(UDP, d.From, d.To)
	if receiver != nil {
		receiver.Deliver(d)
	} else {
		s.refused(d.To)
	}
}

func (s *Socket) refused(by Addr) {
	if s.state == connected && s.remote == by {
		s.pending = syscall.ECONNREFUSED
		s.notify(Readable | Writable)
	}
}

// Deliver queues a copy of d, unless the buffer is full or s is connected to another sender.
func (s *Socket) Deliver(d Datagram) {
	if s.charged > 0 && s.charged+d.charge() > s.ReceiveBuffer || s.state == connected && s.remote != d.From {
		return
	}
	s.charged += d.charge()
	s.datagrams = append(s.datagrams, Datagram{From: d.From, To: d.To, Data: append(s.spare[:0], d.Data...), stamp: d.stamp})
	s.spare = nil
	s.notify(Readable)
}

// Receive returns the oldest datagram, which is valid until the next arrives. With peek, it leaves that to be received again.
func (s *Socket) Receive(peek bool) (Datagram, syscall.Errno) {
	switch {
	case s.Failed():
		return Datagram{}, s.TakeError()
	case len(s.datagrams) == 0:
		return Datagram{}, syscall.EAGAIN
	}
	d := s.datagrams[0]
	if !peek {
		s.charged -= d.charge()
		s.spare = d.Data
		s.host.heard(d.stamp, len(d.Data))
		s.datagrams = slices.Delete(s.datagrams, 0, 1)
	}
	return d, 0
}
