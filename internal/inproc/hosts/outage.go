package hosts

import "math/bits"

// Set holds hosts, one bit for each index.
type Set uint64

// Everyone includes the hosts that are still to be named.
const Everyone Set = 1<<Most - 1

// Just returns the set of one host.
func Just(index int) Set { return 1 << index }

// Has reports whether the host with this index is in s.
func (s Set) Has(index int) bool { return s&Just(index) != 0 }

// Len counts the hosts in s.
func (s Set) Len() int { return bits.OnesCount64(uint64(s)) }

// First returns the lowest index in s.
func (s Set) First() int { return bits.TrailingZeros64(uint64(s)) }

// Nth returns the set of just the nth host in s, from 0.
func (s Set) Nth(n int) Set {
	for range n {
		s &= s - 1
	}
	return Just(s.First())
}

// IsOutage reports whether a fault of this kind strikes between two steps, and lasts for a time.
func (f Fault) IsOutage() bool { return f <= Partition }

// Outage is a kill, a power cut, a pause or a partition.
type Outage struct {
	Kind Fault
	// Hosts is one host, or one side of a partition, which Shape says more about.
	Hosts Set
	Shape Shape
	// Length is an index into Lengths.
	Length int
}

// Shape says which links a partition cuts.
type Shape uint8

// The shapes.
const (
	BothWays Shape = iota // between its hosts and all others
	Outbound
	Inbound
	OneLink // between its two hosts, which both still reach the others
)

// Sides returns who a partition keeps from reaching whom, among all hosts.
func (o Outage) Sides(all Set) (from, to Set) {
	switch o.Shape {
	case Inbound:
		return all &^ o.Hosts, o.Hosts
	case OneLink:
		return o.Hosts.Nth(0), o.Hosts.Nth(1)
	}
	return o.Hosts, all &^ o.Hosts
}

// Pick returns the number that a recording holds for o. In decimal it reads as the set of hosts, the shape, the
// kind, and two digits for the length: 20108 is a power cut on the second host, for 500 ms.
func (o Outage) Pick() int { return ((int(o.Hosts)*10+int(o.Shape))*10+int(o.Kind))*100 + o.Length }

// OutageOf undoes Pick. It reports false for a number that stands for none.
func OutageOf(pick int) (o Outage, ok bool) {
	if pick < 0 {
		return o, false
	}
	o = Outage{Hosts: Set(pick / 10_000), Shape: Shape(pick / 1000 % 10), Kind: Fault(pick / 100 % 10), Length: pick % 100}
	switch {
	case !o.Kind.IsOutage() || o.Length >= len(Lengths) || o.Hosts > Everyone || o.Shape > OneLink:
		return o, false
	case o.Kind != Partition:
		return o, o.Hosts.Len() == 1 && o.Shape == BothWays
	case o.Shape == OneLink:
		return o, o.Hosts.Len() == 2
	}
	return o, o.Hosts != 0
}
