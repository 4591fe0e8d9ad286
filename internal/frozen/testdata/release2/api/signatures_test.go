// Package api uses the names that the second release added. Each of its tests has a bug.
package api

// This file stops compiling if a name is gone, or has another type.

import (
	"testing"
	"time"

	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/prop"
	"github.com/racerepro/racerepro/sched/sim"
	"pgregory.net/rapid"
)

var (
	_ func(string) bool  = sched.Maybe
	_ func(string, bool) = sched.Sometimes

	_ func(*testing.T, func() *Counter, ...sched.Option) = prop.Linearizable[*Counter]
	_ func(*testing.T, func() *Counter, ...sched.Option) = prop.Safe[*Counter]
	_ func(*rapid.Generator[int]) sched.Option           = prop.Values[int]

	_ func(testing.TB) *sim.Cluster                         = sim.New
	_ func(*sim.Cluster, string, int) string                = (*sim.Cluster).Addr
	_ func(*sim.Cluster, ...sim.Fault) func()               = (*sim.Cluster).Chaos
	_ func(*sim.Cluster, *sim.Host, *sim.Host)              = (*sim.Cluster).Cut
	_ func(*sim.Cluster)                                    = (*sim.Cluster).Heal
	_ func(*sim.Cluster, string, func(*sim.Host)) *sim.Host = (*sim.Cluster).Host
	_ func(*sim.Cluster, ...*sim.Host)                      = (*sim.Cluster).Partition
	_ func(*sim.Host, time.Duration)                        = (*sim.Host).SkewClock

	_ = []func(*sim.Host) string{(*sim.Host).Dir, (*sim.Host).Name}
	_ = []func(*sim.Host){(*sim.Host).Kill, (*sim.Host).PowerOff, (*sim.Host).Restart, (*sim.Host).Pause, (*sim.Host).Resume}
	_ = []func(...*sim.Host) sim.Fault{
		sim.Kills, sim.PowerCuts, sim.Pauses, sim.Partitions, sim.Delays, sim.Resets, sim.Splits, sim.Drops, sim.DiskErrors,
	}
)
