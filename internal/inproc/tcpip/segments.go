package tcpip

// What crosses a link, and what its arrival does.
//
// Each end of a connection between hosts knows only what segments have told it. So when only the link from b to a is cut, what a writes
// still reaches b, but a hears no acknowledgement, and its dials hang since no answer comes back.

import (
	"slices"
	"syscall"
)

type segmentKind uint8

const (
	request  segmentKind = iota // SYN
	offer                       // SYN and ACK
	complete                    // the handshake's last ACK
	payload
	finish // FIN
	ack
	reset
	datagram
)

type segment struct {
	kind segmentKind
	// receiver is nil in a request and a datagram, which find theirs by address.
	sender, receiver *Socket
	due              int64
	// acked is how much an ack is for.
	acked int
	Datagram
}

// remoteState belongs to an end of a connection between two hosts.
type remoteState struct {
	// link leads to the peer. It is nil if both ends are on one host.
	link *link
	// dialed tells the two ends apart. The other has a listener until the handshake is complete.
	dialed   bool
	listener *Socket
	// outbox holds what has been written and not sent.
	outbox stream
	// unacked counts what has been sent and not acknowledged. The end of the stream counts as a byte.
	unacked    int
	finishSent bool
	// heardAt is when a segment last arrived, and waitingSince when the wait for an answer began.
	heardAt, waitingSince int64
	// queued counts its segments on the link. No new one is due before notBefore.
	queued    int
	notBefore int64
	// unheard holds the messages of which the program has read nothing, and read counts the bytes that it has.
	unheard       []stamped
	written, read int
}

func (s *Socket) now() int64 { return s.link.from.network.world.Now() }

func (s *Socket) send(g segment) {
	g.sender, g.receiver, g.due = s, s.peer, s.notBefore
	s.link.send(g)
}

// join makes s one of its host's ends.
func (s *Socket) join() {
	h := s.host
	if len(h.ends) == cap(h.ends) { // into a new list, since a caller may be walking the old
		var live []*Socket
		for _, end := range h.ends {
			if end.state == connected || end.state == connecting {
				live = append(live, end)
			}
		}
		h.ends = slices.Grow(live, len(live))
	}
	h.ends = append(h.ends, s)
}

// dial begins the handshake. It returns EINPROGRESS unless that is over at once.
func (s *Socket) dial(from, to Addr) syscall.Errno {
	other := s.host.network.at(to.IP)
	if other == nil {
		return syscall.EHOSTUNREACH
	}
	s.link, s.dialed = s.host.linkTo(other), true
	s.state, s.local, s.remote, s.waitingSince = connecting, from, to, s.now()
	s.join()
	s.holdBack(s.link.fate(Message{Kind: Dial}).Delay)
	s.send(segment{kind: request})
	if s.state == connecting {
		s.Retime()
		return syscall.EINPROGRESS
	}
	return s.TakeError()
}

func (l *link) deliver(g *segment) {
	switch {
	case g.kind == datagram:
		l.deliverDatagram(g)
	case g.kind == request:
		l.answer(g.sender)
	case g.receiver != nil:
		g.receiver.take(g)
	}
}

// answer is the arrival of a request.
func (l *link) answer(client *Socket) {
	if client.state != connecting {
		return
	}
	server := &Socket{host: l.to, local: client.remote, remote: client.local}
	server.link, server.peer = l.to.linkTo(l.from), client
	listener := l.to.receiver(TCP, client.local, client.remote)
	if listener == nil {
		server.send(segment{kind: reset})
		return
	}
	server.Options, server.IPv6, server.listener = listener.Options, listener.IPv6, listener
	server.state = connected
	server.send(segment{kind: offer})
}

// take is the arrival of a segment from the peer.
func (s *Socket) take(g *segment) {
	switch {
	case s.state == connecting && g.kind == offer:
		s.state, s.peer, s.heardAt = connected, g.sender, s.now()
		s.send(segment{kind: complete})
		s.notify(Writable)
	case s.state == connecting:
		s.fail(syscall.ECONNREFUSED)
	case s.state == connected:
		s.heardAt = s.now()
		s.takeConnected(g)
	}
}

func (s *Socket) takeConnected(g *segment) {
	switch g.kind {
	case complete:
		s.enterBacklog()
	case payload:
		if s.readShut && s.writeShut {
			s.abort()
			return
		}
		s.inbox.data = append(s.inbox.data, g.Data...)
		s.inbox.arrived += len(g.Data)
		s.notify(Readable)
		s.send(segment{kind: ack, acked: len(g.Data)})
	case finish:
		s.peerFinished, s.readShut = true, true
		s.notify(Readable)
		s.send(segment{kind: ack, acked: 1})
		s.endIfFinished()
	case ack:
		wasRoomy := s.roomy()
		s.unacked -= g.acked
		s.waitingSince = s.heardAt
		if s.roomy() && (!wasRoomy || s.writeShut) {
			s.notify(Writable)
		}
		s.endIfFinished()
		s.transmit()
	default:
		s.fail(0)
	}
}

func (s *Socket) enterBacklog() {
	listener := s.listener
	s.listener = nil
	if listener.state != listening {
		s.abort()
		return
	}
	s.join()
	s.Retime()
	listener.backlog = append(listener.backlog, s)
	listener.notify(Readable)
}

func (s *Socket) endIfFinished() {
	if s.state == connected && s.peerFinished && s.finishSent && s.unacked == 0 {
		s.state = ended
	}
}

// transmitAway is transmit for a peer on another host. What is unacknowledged may still need room in the peer's buffer.
func (s *Socket) transmitAway() {
	n := min(len(s.outbox.data), s.peer.ReceiveBuffer-s.peer.inbox.arrived-s.unacked)
	if n > 0 {
		data := s.outbox.data[:n]
		s.outbox.arrived = n
		s.outbox.discard(n)
		s.sendForAck(segment{kind: payload, Datagram: Datagram{Data: data}}, n)
	}
	if s.state == connected && len(s.outbox.data) == 0 && s.writeShut && !s.finishSent {
		s.finishSent = true
		s.sendForAck(segment{kind: finish}, 1)
	}
}

func (s *Socket) sendForAck(g segment, size int) {
	if s.unacked == 0 {
		s.waitingSince = s.now()
	}
	s.unacked += size
	s.send(g)
	if s.unacked > 0 {
		s.Retime()
	}
}

// abortAway is abort for a peer on another host, which hears of it after what is already on its way.
func (s *Socket) abortAway() {
	wasConnected := s.state == connected
	s.fail(0)
	if wasConnected {
		s.send(segment{kind: reset})
	}
}

// sendAway is Send to another host. Nobody hears of a datagram for an address that no host has.
func (s *Socket) sendAway(d Datagram) {
	network := s.host.network
	other := network.at(d.To.IP)
	if other == nil {
		return
	}
	l := s.host.linkTo(other)
	fate := l.fate(Message{Kind: Packet, Bytes: len(d.Data)})
	if fate.Lost {
		return
	}
	d.stamp = network.world.Stamp()
	if fate.Repeated {
		l.send(segment{kind: datagram, sender: s, Datagram: d})
	}
	l.send(segment{kind: datagram, sender: s, due: network.world.Now() + fate.Delay, Datagram: d})
}

func (l *link) deliverDatagram(g *segment) {
	receiver := l.to.receiver(UDP, g.From, g.To)
	if receiver != nil {
		receiver.Deliver(g.Datagram)
	} else if !l.to.linkTo(l.from).blocked() {
		g.sender.refused(g.To)
	}
}
