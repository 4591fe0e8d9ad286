package strategy

// From the lessons of runs to the guidance for the next generation.
//
// A run is fruitful if it is the first to show some order or milestone. That raises the share of its tactic,
// and makes it a lead. The learner is given runs in the order of their numbers, and reads no clock, so all
// that it says follows from the search's seed.

import (
	"cmp"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Learner gathers what the runs of one search show. The zero value is ready for use.
type Learner struct {
	orders, milestones map[uint64]bool
	atlas              atlas
	results            [tacticCount]struct{ runs, fruitful int }
	// These begin with those of the latest guidance, in the same order.
	leads, goals []lead
	cycles       []Attempts
}

type lead struct {
	model.Lead
	// reverse is the identity of the order that it is to show, if it Reverses.
	reverse uint64
	tries   int
}

// Attempts counts the runs that were aimed at a lock-order cycle.
type Attempts struct {
	model.Cycle
	Runs int
}

// These bound the guidance, which goes to a worker with every job, and the length of a seed line.
const mostLeads, mostCycles, mostBranches = 32, 32, 24

// Orders returns how many distinct ones the runs have shown.
func (l *Learner) Orders() int { return len(l.orders) }

// Cycles returns the lock-order cycles that the runs have shown.
func (l *Learner) Cycles() []Attempts { return l.cycles }

// Note takes in what a run showed that no later one can branch from.
func (l *Learner) Note(lesson *model.Lesson) { l.news(lesson) }

// news takes in a lesson, and returns the part of it that no earlier one had.
func (l *Learner) news(lesson *model.Lesson) (news model.Lesson) {
	if l.orders == nil {
		l.orders, l.milestones = map[uint64]bool{}, map[uint64]bool{}
	}
	for _, pair := range lesson.Orders {
		identity := OrderIdentity(pair.Before.Site, pair.After.Site)
		if !l.orders[identity] {
			l.orders[identity] = true
			l.atlas.add(&pair)
			news.Orders = append(news.Orders, pair)
		}
	}
	for _, m := range lesson.Milestones {
		if !l.milestones[m.Identity] {
			l.milestones[m.Identity] = true
			news.Milestones = append(news.Milestones, m)
		}
	}
	for _, cycle := range lesson.Cycles {
		known := slices.ContainsFunc(l.cycles, func(c Attempts) bool { return c.Identity == cycle.Identity })
		if !known && len(l.cycles) < mostCycles {
			l.cycles = append(l.cycles, Attempts{Cycle: cycle})
		}
	}
	return news
}

// Learn takes in the lesson of a numbered run. The search must be as it was when that run was derived.
func (l *Learner) Learn(search *model.Search, run int, lesson *model.Lesson) {
	news := l.news(lesson)
	if news.Empty() || run == 0 || search.Strategy != model.Auto {
		return
	}
	if run >= LearningRuns { // at first, anything is new
		d := newDraw(search, run)
		l.results[d.chooseTactic()].fruitful++
	}
	var s model.Schedule
	Derive(&s, search, run)
	if len(s.Branches) < mostBranches {
		l.keep(&s, &news)
	}
}

// keep makes leads of a fruitful run: before each new order, to reverse it, and after the last new thing.
func (l *Learner) keep(s *model.Schedule, news *model.Lesson) {
	last := 0
	for _, pair := range news.Orders {
		last = max(last, pair.After.Tick)
		reverse := OrderIdentity(pair.After.Site, pair.Before.Site)
		if !l.orders[reverse] && !pair.Before.Joins && !pair.After.Joins && pair.Before.Tick > 1 {
			l.leads = append(l.leads, lead{Lead: model.Lead{Schedule: *s, Tick: pair.Before.Tick - 1, Reverses: true}, reverse: reverse})
		}
	}
	for _, m := range news.Milestones {
		if m.Goal {
			l.goals = append(l.goals, lead{Lead: model.Lead{Schedule: *s, Tick: m.Tick}})
		} else {
			last = max(last, m.Tick)
		}
	}
	if last > 0 {
		l.leads = append(l.leads, lead{Lead: model.Lead{Schedule: *s, Tick: last}})
	}
}

// Count notes that a numbered run has been made, whatever it showed. The search must be as for Learn.
func (l *Learner) Count(search *model.Search, run int) {
	if search.Strategy != model.Auto || run < LearningRuns {
		return
	}
	d := newDraw(search, run)
	tactic, guidance := d.chooseTactic(), &search.Guidance
	l.results[tactic].runs++
	switch tactic {
	case following:
		l.leads[d.lead(guidance.Leads)].tries++
	case pursuing:
		l.goals[d.lead(guidance.Goals)].tries++
	case closing:
		l.cycles[d.wheel.Below(len(guidance.Cycles))].Runs++
	}
}

// Guide returns the guidance for the next generation. All runs of the last must have been counted.
func (l *Learner) Guide(profile *model.Profile) model.Guidance {
	// What a reversal can show, it shows at once. Most that fail are of orders which the program enforces.
	const reversalTries = 3
	l.leads = slices.DeleteFunc(l.leads, func(old lead) bool {
		return old.Reverses && (l.orders[old.reverse] || old.tries >= reversalTries)
	})
	g := model.Guidance{Targets: l.atlas.targets(profile)}
	l.leads, g.Leads = leastTried(l.leads)
	l.goals, g.Goals = leastTried(l.goals)
	for _, c := range l.cycles {
		g.Cycles = append(g.Cycles, c.Cycle)
	}
	g.Shares = l.shares(&g)
	return g
}

// leastTried keeps the leads that have had the fewest runs, and of those the latest. It weighs them likewise.
func leastTried(leads []lead) (kept []lead, weighed []model.Lead) {
	const fresh = 1 << 16
	slices.SortStableFunc(leads, func(a, b lead) int { return cmp.Compare(b.tries, a.tries) })
	kept = slices.Delete(leads, 0, max(len(leads)-mostLeads, 0))
	for _, l := range kept {
		l.Weight = 1 + fresh/(1+l.tries)
		weighed = append(weighed, l.Lead)
	}
	return kept, weighed
}

// shares raises each tactic's by how often its runs have been fruitful. None ever falls to nothing, since a
// bug may need no new order at all.
func (l *Learner) shares(g *model.Guidance) []int {
	const (
		// A tactic whose every run is fruitful gets so many times its share besides.
		reward = 8
		// doubt is added to its runs, so that the first few do not decide.
		doubt = 20
		unit  = 64
	)
	// A tactic starts as if it had had so many fruitful runs. That puts first those which soon show all that
	// they can, and leaves windows, which are many, until the plain holds have had a start.
	credit := [tacticCount]int{tossing: 2 * tossOutcomes(g.Targets), closing: 50, holding: 5, windowing: -2}
	shares := make([]int, tacticCount)
	for t, result := range l.results {
		bonus := unit * reward * (result.fruitful + credit[t]) / (result.runs + doubt)
		shares[t] = tactics[t].share * (unit + bonus)
	}
	if len(g.Leads) == 0 {
		shares[following] = 0
	}
	if len(g.Goals) == 0 {
		shares[pursuing] = 0
	}
	if len(g.Cycles) == 0 {
		shares[closing] = 0
	}
	return shares
}
