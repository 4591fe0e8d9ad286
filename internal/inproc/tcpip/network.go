package tcpip

// Several hosts, and the links between them.
//
// A link carries one direction between two hosts. What is sent over it arrives before the call returns, as on
// loopback, unless the link is blocked or the segment is to be late. Then the segment joins the link's queue.
// One socket's TCP segments always arrive in the order in which they were sent.
//
// A blocked link loses datagrams. It keeps TCP segments, which stands for their being sent again and again: if a
// writes to b during a partition, b reads that when it heals, unless a's connection has timed out by then.

import (
	"math"
	"slices"
)

// Never is the time of an event that does not come. All times are in nanoseconds.
const Never = math.MaxInt64

// outsiderAddress is the last of 127.77.0.0/24, which holds the addresses of all hosts.
var outsiderAddress = IPv4([4]byte{127, 77, 0, 254})

func (ip IP) inSubnet() bool { return [15]byte(ip[:]) == [15]byte(outsiderAddress[:]) }

// World is what a network needs from outside.
type World interface {
	Now() int64
	// Reaches reports whether a link is whole. Advance must follow a change.
	Reaches(from, to *Host) bool
	// WakeAt asks for a call of Advance at that time, in place of any that it has asked for before.
	WakeAt(when int64)
	// Fate decides what becomes of a message that is about to cross a link which is not blocked.
	Fate(Message) Fate
	// Stamp labels a message that is being written, with a number other than 0. Heard is told when one is first read.
	Stamp() int
	Heard(stamp, bytes int)
}

// Network connects hosts.
type Network struct {
	world World
	// hosts begins with the outsider, which is the host of those that belong to none.
	hosts []*Host
	links []*link
	// next is when World is to call Advance.
	next int64
}

// NewNetwork returns one whose only host is outsider, which must be in no other.
func NewNetwork(world World, outsider *Host) *Network {
	n := &Network{world: world, hosts: []*Host{outsider}, next: Never}
	outsider.member = member{network: n, address: outsiderAddress}
	return n
}

// Dissolve resets what is left of the outsider's connections, and makes it a lone host again.
func (n *Network) Dissolve() {
	outsider := n.hosts[0]
	for _, s := range outsider.ends {
		s.fail(0)
	}
	outsider.member = member{}
}

// member is a host's part in a network.
type member struct {
	network *Network
	address IP
	off     bool
	// links holds those that lead away.
	links map[*Host]*link
	// ends holds its ends of connections to other hosts, in the order in which they began. Some may be over.
	ends []*Socket
}

// Add returns a new host, which is on and has no sockets.
func (n *Network) Add(address IP) *Host {
	h := &Host{Spread: n.hosts[0].Spread, member: member{network: n, address: address}}
	n.hosts = append(n.hosts, h)
	return h
}

// Hosts lists the outsider, and then those that were added.
func (n *Network) Hosts() []*Host { return n.hosts }

func (n *Network) at(ip IP) *Host {
	i := slices.IndexFunc(n.hosts, func(h *Host) bool { return h.address == ip })
	if i < 0 {
		return nil
	}
	return n.hosts[i]
}

// Address is how other hosts reach h.
func (h *Host) Address() IP { return h.address }

// isOther reports whether ip can only mean another host of h's network.
func (h *Host) isOther(ip IP) bool { return h.network != nil && ip.inSubnet() && ip != h.address }

type link struct {
	from, to *Host
	// blockedSince is Never while the link carries segments.
	blockedSince int64
	queue        []segment
}

func (h *Host) linkTo(other *Host) *link {
	l := h.links[other]
	if l == nil {
		l = &link{from: h, to: other, blockedSince: Never}
		l.update()
		if h.links == nil {
			h.links = map[*Host]*link{}
		}
		h.links[other] = l
		h.network.links = append(h.network.links, l)
	}
	return l
}

func (l *link) blocked() bool { return l.blockedSince != Never }

func (l *link) update() {
	world := l.from.network.world
	if world.Reaches(l.from, l.to) && !l.from.off && !l.to.off {
		l.blockedSince = Never
	} else if !l.blocked() {
		l.blockedSince = world.Now()
	}
}

// Hasten makes all that is late due now. Like PowerOff and PowerOn, it must be followed by Advance.
func (n *Network) Hasten() {
	for _, l := range n.links {
		for i := range l.queue {
			l.queue[i].due = 0
			l.queue[i].sender.notBefore = 0
		}
	}
}

// PowerOff silences h. What it has sent and has not arrived is lost. Once it is on again, its peers are reset.
func (h *Host) PowerOff() {
	h.off = true
	for _, l := range h.network.links {
		l.update()
		if l.from == h {
			l.forget(func(*Socket) bool { return true })
		}
	}
	for _, s := range h.ends {
		s.abort()
	}
}

// PowerOn ends PowerOff.
func (h *Host) PowerOn() { h.off = false }

// Advance delivers what is due, and ends the connections that have timed out.
func (n *Network) Advance() {
	now := n.world.Now()
	for _, l := range n.links {
		l.update()
	}
	n.eachEnd(func(s *Socket) {
		if s.patience() <= now {
			s.timeOut()
		}
	})
	// A delivery can queue an answer on a link that has had its turn, behind a segment that is due.
	for moved := true; moved; {
		moved = false
		for _, l := range n.links {
			moved = l.flush(now) || moved
		}
	}
	n.next = Never
	n.eachEnd(func(s *Socket) { n.next = min(n.next, s.patience()) })
	for _, l := range n.links {
		for i := range l.queue {
			if !l.blocked() || l.queue[i].kind == datagram {
				n.next = min(n.next, l.queue[i].due)
			}
		}
	}
	n.world.WakeAt(n.next)
}

func (n *Network) eachEnd(visit func(*Socket)) {
	for _, h := range n.hosts {
		for _, s := range h.ends {
			visit(s)
		}
	}
}

// expect makes sure of a call of Advance by then.
func (n *Network) expect(when int64) {
	if when < n.next {
		n.next = when
		n.world.WakeAt(when)
	}
}

// send delivers g now if it can. It keeps no reference to g's bytes.
func (l *link) send(g segment) {
	n := l.from.network
	ordered := g.kind != datagram
	switch {
	case l.blocked() && !ordered:
		return
	case !l.blocked() && g.due <= n.world.Now() && (!ordered || g.sender.queued == 0):
		l.deliver(&g)
		return
	case !l.blocked():
		n.expect(g.due)
	}
	if ordered {
		g.sender.queued++
	}
	queued := g
	queued.Data = append([]byte(nil), g.Data...)
	l.queue = append(l.queue, queued)
}

// flush takes what is due off the queue, and reports whether there was any.
func (l *link) flush(now int64) (moved bool) {
	var due []segment
	l.queue = slices.DeleteFunc(l.queue, func(g segment) bool {
		leaves := g.due <= now && (!l.blocked() || g.kind == datagram)
		if leaves && !l.blocked() {
			due = append(due, g)
		}
		return leaves
	})
	for i := range due {
		if due[i].kind != datagram {
			due[i].sender.queued--
		}
		l.deliver(&due[i])
	}
	return len(due) > 0
}

// forget loses what some sockets have in flight. Their TCP segments become resets, since no more can follow the gap.
func (l *link) forget(senders func(*Socket) bool) {
	l.queue = slices.DeleteFunc(l.queue, func(g segment) bool { return g.kind == datagram && senders(g.sender) })
	for i, g := range l.queue {
		if senders(g.sender) {
			l.queue[i] = segment{kind: reset, sender: g.sender, receiver: g.receiver, due: g.due}
		}
	}
}
