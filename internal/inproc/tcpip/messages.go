package tcpip

// Messages: what a program sends to another host with one call. Faults strike these, and a trace follows them.

// MessageKind says which call.
type MessageKind uint8

// The kinds of message.
const (
	Dial MessageKind = iota
	Write
	Packet
)

// Message is a dial, the bytes of one write, or a datagram.
type Message struct {
	Kind     MessageKind
	From, To *Host
	Bytes    int
}

// Fate is what becomes of a message. With the zero value, it arrives at once.
type Fate struct {
	// Delay makes it late, and with it all that follows on its connection.
	Delay int64
	// Prompt is how many bytes of a write go ahead of the delay.
	Prompt int
	// Lost datagrams vanish. To lose a write, it must come with Resets.
	Lost bool
	// Resets ends the connection after a write, as a firewall on the way might. The write itself succeeds.
	Resets bool
	// Repeated datagrams arrive at once, and again after the delay.
	Repeated bool
}

func (l *link) fate(m Message) Fate {
	if l.blocked() {
		return Fate{}
	}
	m.From, m.To = l.from, l.to
	return l.from.network.world.Fate(m)
}

func (s *Socket) holdBack(delay int64) {
	if delay > 0 {
		s.notBefore = max(s.notBefore, s.now()+delay)
	}
}

// stamped is a write, which begins at an offset of its stream.
type stamped struct{ offset, bytes, stamp int }

// writeAway is Write to another host, of bytes that fit.
func (s *Socket) writeAway(p []byte) {
	fate := s.link.fate(Message{Kind: Write, Bytes: len(p)})
	s.peer.unheard = append(s.peer.unheard, stamped{s.written, len(p), s.host.network.world.Stamp()})
	s.written += len(p)
	if !fate.Lost {
		s.enqueue(p[:fate.Prompt])
		s.holdBack(fate.Delay)
		s.enqueue(p[fate.Prompt:])
	}
	if fate.Resets {
		s.abort()
	}
}

func (s *Socket) enqueue(p []byte) {
	if len(p) > 0 && s.state == connected {
		s.outbox.data = append(s.outbox.data, p...)
		s.transmit()
	}
}

// hear follows a read of n bytes from another host.
func (s *Socket) hear(n int) {
	s.read += n
	for len(s.unheard) > 0 && s.unheard[0].offset < s.read {
		s.host.heard(s.unheard[0].stamp, s.unheard[0].bytes)
		s.unheard = s.unheard[1:]
	}
}

func (h *Host) heard(stamp, bytes int) {
	if h.network != nil && stamp != 0 { // the outsider's sockets outlast a network
		h.network.world.Heard(stamp, bytes)
	}
}
