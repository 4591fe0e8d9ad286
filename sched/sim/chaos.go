package sim

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/hosts"
)

// Fault is a kind of fault, and the hosts that it may strike. Each function that returns one takes
// those hosts. No hosts means all, also those that are created later.
type Fault struct {
	kind  hosts.Fault
	on    []*Host
	valid bool
}

func fault(kind hosts.Fault, on []*Host) Fault { return Fault{kind: kind, on: on, valid: true} }

// Chaos lets the search inject these faults, between any two steps. Each lasts from 1 ms to 10 s. Then a
// dead host restarts, a paused one resumes, and a link heals.
//
// calm ends them all at once, and allows no more. A host that the test itself has killed or paused stays so.
func (c *Cluster) Chaos(faults ...Fault) (calm func()) {
	threats := make([]abi.Threat, len(faults))
	for i, f := range faults {
		if !f.valid {
			misuse(abi.VerbChaos, "a Fault must come from a function such as sim.Kills")
		}
		threats[i] = abi.Threat{Kind: uint8(f.kind), Hosts: c.namesOf(abi.VerbChaos, f.on...)}
	}
	number := c.do(abi.Command{Verb: abi.VerbChaos, Threats: threats}).Number
	return func() { c.do(abi.Command{Verb: abi.VerbCalm, Amount: int64(number)}) }
}

// Kills does what [Host.Kill] does.
func Kills(on ...*Host) Fault { return fault(hosts.Kill, on) }

// PowerCuts does what [Host.PowerOff] does.
func PowerCuts(on ...*Host) Fault { return fault(hosts.PowerCut, on) }

// Pauses does what [Host.Pause] does.
func Pauses(on ...*Host) Fault { return fault(hosts.Pause, on) }

// Partitions cuts some of the hosts off from all others, in both directions or in one, or two of them from each other.
func Partitions(on ...*Host) Fault { return fault(hosts.Partition, on) }

// Delays holds back what the hosts send or are sent. That can reorder datagrams.
func Delays(on ...*Host) Fault { return fault(hosts.Delay, on) }

// Resets breaks the hosts' TCP connections.
func Resets(on ...*Host) Fault { return fault(hosts.Reset, on) }

// Splits makes a TCP read return only part of what was written.
func Splits(on ...*Host) Fault { return fault(hosts.Split, on) }

// Drops loses and repeats datagrams.
func Drops(on ...*Host) Fault { return fault(hosts.Drop, on) }

// DiskErrors fails a sync, or a write after none or some of its bytes.
func DiskErrors(on ...*Host) Fault { return fault(hosts.DiskError, on) }
