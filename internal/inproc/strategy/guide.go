package strategy

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Guide makes one run of an exhaustive search. It follows a prefix, then avoids the goroutines
// that are asleep: those whose next step was tried earlier and commutes with all that happened since.
type Guide struct {
	RoundRobin
	// Unreduced makes every step conflict with every other.
	Unreduced bool
	// Spun says that a spinning goroutine was passed over.
	Spun bool

	log        model.GuideLog
	prefix     []int
	sleepAt    int // the decision at which the sleepers are installed
	sleeperIDs []int
	asleep     []*Task
	step       int // index of the last step's decision
	done       bool
}

const guideLimit = 20_000

// Reset implements Strategy.
func (g *Guide) Reset(s *model.Schedule) {
	*g = Guide{prefix: s.Prefix, sleeperIDs: s.Asleep, sleepAt: s.AsleepAt, step: -1}
}

// Next implements Strategy.
func (g *Guide) Next(m *Moment) *Task {
	usual := g.RoundRobin.Next(m)
	if usual == nil || g.closed() {
		return usual
	}
	g.wake()
	enabled := g.enabled(m)
	at := len(g.log.Decisions)
	if at == g.sleepAt {
		g.asleep = slices.DeleteFunc(slices.Clone(enabled), func(t *Task) bool { return !slices.Contains(g.sleeperIDs, t.ID) })
	}
	eligible := func(t *Task) bool { return !slices.Contains(g.asleep, t) }
	stall := m.CanStall
	if at < len(g.prefix) {
		eligible = func(t *Task) bool { return t.ID == g.prefix[at] }
		stall = stall && g.prefix[at] == model.StallPick
	}
	next := usual
	if !eligible(usual) || !slices.Contains(enabled, usual) {
		if i := slices.IndexFunc(enabled, eligible); i >= 0 {
			next = enabled[i]
		} else if stall {
			next = nil
		} else {
			g.log.Lost = at < len(g.prefix)
			g.close()
			return usual
		}
	}
	d := model.Decision{Pick: model.StallPick, Enabled: ids(enabled), Asleep: ids(g.asleep), CanStall: m.CanStall}
	if next != nil {
		d.Pick, d.Accesses = next.ID, g.footprint(next)
	} else {
		d.Accesses = everything()
	}
	g.step, g.log.Decisions = at, append(g.log.Decisions, d)
	return next
}

// Choose implements Strategy.
func (g *Guide) Choose(q Question) int {
	if g.closed() {
		return 0
	}
	pick := 0
	if at := len(g.log.Decisions); at < len(g.prefix) {
		pick = g.prefix[at]
		if pick < 0 || pick >= q.N {
			g.log.Lost, pick = true, 0
		}
	}
	g.log.Decisions = append(g.log.Decisions, model.Decision{Pick: pick, Alternatives: q.N})
	return pick
}

// Enabled notes that the current step started or woke t.
func (g *Guide) Enabled(t *Task) {
	if g.done || g.step < 0 {
		return
	}
	d := &g.log.Decisions[g.step]
	d.Enables = append(d.Enables, t.ID)
	if t.Op == abi.OpResume && t.Waited == abi.OpSelect { // it no longer waits on its other channels
		d.Accesses = appendChannels(d.Accesses, t)
	}
}

// Jumped notes that time passed because every goroutine waited.
func (g *Guide) Jumped() { g.asleep, g.step = nil, -1 }

// Log ends the log and returns it.
func (g *Guide) Log() model.GuideLog {
	g.close()
	g.log.Lost = g.log.Lost || len(g.log.Decisions) < len(g.prefix)
	return g.log
}

func (g *Guide) closed() bool {
	if !g.done && len(g.log.Decisions) >= guideLimit {
		g.log.Cut = true
		g.close()
	}
	return g.done
}

func (g *Guide) close() {
	if g.done {
		return
	}
	g.done = true
	for slot, t := range g.tasks {
		if g.ready[slot/64]&(1<<(slot%64)) != 0 && !t.CanRun() {
			g.log.Pending = append(g.log.Pending, model.Decision{Pick: t.ID, Accesses: g.footprint(t)})
		}
	}
}

// enabled leaves out a spinning goroutine, if it can: otherwise there would be no last schedule.
func (g *Guide) enabled(m *Moment) []*Task {
	var tasks []*Task
	for t := g.from(0); t != nil; t = g.from(t.Slot + 1) {
		tasks = append(tasks, t)
	}
	if t := m.Current; t != nil && t.Spinning && t.CanRun() && len(tasks) > 1 {
		g.Spun = true
		return slices.DeleteFunc(tasks, func(other *Task) bool { return other == t })
	}
	return tasks
}

// wake wakes the sleepers whose next step conflicts with the last one.
func (g *Guide) wake() {
	g.asleep = slices.DeleteFunc(g.asleep, func(t *Task) bool {
		return slices.ContainsFunc(g.footprint(t), func(a model.Access) bool {
			return slices.ContainsFunc(g.log.Decisions[g.step].Accesses, a.Conflicts)
		}) || slices.Contains(g.log.Decisions[g.step].Accesses, model.Access{Object: model.Everything})
	})
}

func ids(tasks []*Task) []int {
	list := make([]int, len(tasks))
	for i, t := range tasks {
		list[i] = t.ID
	}
	return list
}
