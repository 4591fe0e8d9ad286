package methods

// Trying one scenario: the searches that the leader makes, and what it concludes from them.

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/triage"
)

// failure is a scenario that can go wrong. Either the engine saw that by itself, or there is a charge.
type failure struct {
	scenario
	charge *history
	// seen is a run that shows it. A charge has none, and no gap, until it is to be reported.
	seen    *triage.Case
	gap     string
	novelty novelty
	// seed and runs are those of the search that showed it.
	seed uint64
	runs int
}

// searched is an outcome, and the histories that its runs observed.
type searched struct {
	*pipeline.Outcome
	histories []*history
	// deadlocked says that some run's deadlock was ignored.
	deadlocked bool
	// failed says that some run had a finding that counts, even if it is known and so makes no case.
	failed bool
}

// longestSearch bounds the real time of one scenario's runs, and so of a single run. That leaves a busy
// machine time for the steps by which a call is found to loop.
const longestSearch = 30 * time.Second

// config returns a rough search of one input.
func (l *leader) config(in input, runs int) pipeline.Config {
	config := l.Config
	config.Input, config.Runs, config.Time, config.Rough = in.encode(), runs, longestSearch, true
	config.First, config.Shard, config.Shards, config.MinRuns, config.Progress = nil, 0, 0, 0, nil
	config.Stall = min(config.Stall, patience/2) // or a call that could run might count as waiting
	config.Warm = l.warm
	l.searches++
	config.Seed += l.searches
	if in.mode != together {
		config.Strategy, config.Stall = model.Auto, min(config.Stall, in.pause.longest())
	}
	return config
}

// search ignores leaks, since calls may be left waiting, and orders of locks that never deadlock. Unless
// deadlocks count, it leaves those of the calls to the oracle: Lock(1); Lock(1) rightly waits for ever.
func (l *leader) search(config pipeline.Config, deadlocksCount bool) searched {
	return l.searchWith(l.Search, config, deadlocksCount)
}

type searcher func(context.Context, pipeline.Config) (*pipeline.Outcome, error)

func (l *leader) searchWith(search searcher, config pipeline.Config, deadlocksCount bool) searched {
	var deadlocked, failed atomic.Bool
	outer := config.Ignore
	config.Ignore = func(f *finding.Finding) bool {
		switch {
		case f.Kind == finding.Leak:
			l.leaks.Store(true)
		case f.Kind == finding.LockOrder:
		case f.Kind == finding.Deadlock && !deadlocksCount && !slices.ContainsFunc(f.Parties, isHarness):
			deadlocked.Store(true)
		case outer == nil || !outer(f):
			failed.Store(true)
			return false
		}
		return true
	}
	found := searched{Outcome: &pipeline.Outcome{}}
	if l.stopped() {
		return found
	}
	outcome, err := search(l.ctx, config)
	if l.err = err; err != nil {
		return found
	}
	found.Outcome, found.deadlocked, found.failed = outcome, deadlocked.Load(), failed.Load()
	l.account(outcome)
	if slices.Contains(outcome.Observed, shutDownMark) {
		l.leaks.Store(true)
	}
	l.reuses = l.reuses || slices.Contains(outcome.Observed, reuseMark)
	for _, value := range outcome.Observed {
		if encoded, ok := strings.CutPrefix(value, historyMark); ok {
			found.histories = append(found.histories, (&decoder{left: []byte(encoded)}).history())
		}
	}
	return found
}

// isHarness reports whether the test's own goroutine is stuck, which it can be only in creating the value.
func isHarness(p finding.Party) bool { return !p.Bystander && p.Name == "test" }

func (l *leader) everyOrder(s scenario) searched {
	return l.search(l.config(input{mode: everyOrder, scenario: s}, 1), false)
}

// try returns how a scenario fails, or nil. inOrder is the outcome of everyOrder.
func (l *leader) try(s scenario, inOrder searched, runs int) *failure {
	trouble := len(inOrder.Cases) > 0
	switch {
	case inOrder.Inconclusive.Text != "" || l.stopped():
		return nil
	case trouble && !l.compares && inOrder.Cases[0].Kind != finding.Race:
		return nil
	case trouble:
		return l.tryInTurn(s, s.orders())
	}
	if i := slices.IndexFunc(inOrder.histories, func(h *history) bool { return h.panic != "" }); i >= 0 && l.compares {
		return l.tryInTurn(s, []order{s.orders()[inOrder.histories[i].order]})
	}
	return l.tryTogether(s, runs, inOrder.histories)
}

// tryInTurn returns the first of these orders that fails with no concurrency.
func (l *leader) tryInTurn(s scenario, orders []order) *failure {
	for _, o := range orders {
		if f := l.tryTogether(s.inTurn(o), 1, nil); f != nil {
			return f
		}
	}
	return nil
}

func (l *leader) tryTogether(s scenario, runs int, inOrder []*history) *failure {
	config := l.config(input{scenario: s}, runs)
	if slices.ContainsFunc(inOrder, func(h *history) bool { return h.busy }) {
		return nil // a run would take a second, and the oracle lacks orders
	}
	found := l.search(config, false)
	if found.deadlocked && !slices.ContainsFunc(found.histories, func(h *history) bool { return h.all(waiting) != 0 }) {
		found = l.search(config, true) // the deadlock ended its run before there was a history
	}
	if len(found.Cases) > 0 {
		return &failure{scenario: s, seen: found.Cases[0], seed: config.Seed, runs: found.Runs}
	}
	j := judge{leader: l, scenario: s, oracles: map[set]*oracle{}}
	if inOrder != nil {
		j.oracles[s.all()] = j.taught(s, inOrder)
	}
	// The pauses that excuse a long run leave results open, so the short ones are judged first.
	slices.SortStableFunc(found.histories, func(a, b *history) int { return cmp.Compare(a.lasted, b.lasted) })
	looks := 0
	for _, h := range found.histories {
		if looks == mostLooks {
			break
		}
		f := &failure{scenario: s, seed: config.Seed, runs: found.Runs}
		if len(l.Known) > 0 { // a look at one run costs less than the doubt
			if f.charge = j.charge(h, nil); f.charge == nil {
				continue
			}
			if f.novelty = l.noveltyOf(f); f.novelty == tainted {
				looks++
				continue
			}
		}
		if f.charge = j.charge(h, usualDoubt); f.charge != nil && !l.stopped() {
			return f
		}
	}
	return nil
}

// mostLooks is how many of a scenario's histories may prove to be tainted, before the rest are taken for such.
const mostLooks = 3

// judge holds what is known of one scenario.
type judge struct {
	*leader
	scenario
	// oracles has one for each set of calls that a run got as far as making.
	oracles map[set]*oracle
}

func (j *judge) taught(s scenario, histories []*history) *oracle {
	o := newOracle(s)
	for _, h := range histories {
		o.learn(h)
	}
	return o
}

// Before a history is charged, each order that might explain it gets so many runs, in stages, and all
// together at least so many. A result that turns on one choice in a few hundred must still be seen to vary.
var (
	usualDoubt = []doubt{{each: 8, least: 40}, {each: 60, least: 600}}
	finalDoubt = []doubt{{each: 500, least: 5000}}
)

type doubt struct{ each, least int }

// charge returns what is wrong with a history, or nil.
func (j *judge) charge(h *history, doubts []doubt) *history {
	if h.panic == "" && h.all(waiting) == 0 && !j.compares {
		return nil
	}
	o, part, s := j.oracleFor(h)
	if !j.stands(o, part, s, doubts) {
		return nil
	}
	charge := h.clone()
	if h.panic != "" {
		clear(charge.fates)
		return charge
	}
	// The oracle has numbered only the calls that were made.
	places := slices.DeleteFunc(j.orders()[0], h.all(notMade).has)
	for n, f := range o.charge(part, s).fates {
		kept := &charge.fates[places[n]]
		kept.results = f.results
		for m, place := range places {
			if !f.follows.has(m) {
				kept.follows &^= only(place)
			}
		}
	}
	return charge
}

// oracleFor returns the oracle for the calls that h made, and h and the scenario in its terms.
func (j *judge) oracleFor(h *history) (*oracle, *history, scenario) {
	made, part, s := j.all(), h, j.scenario
	if h.panic == "" {
		made &^= h.all(notMade)
		part, s = h.made(j.scenario)
	}
	if j.oracles[made] == nil {
		j.oracles[made] = j.taught(s, j.everyOrder(s).histories)
	}
	return j.oracles[made], part, s
}

// stands reports whether h is a failure, even after more runs of the orders.
func (j *judge) stands(o *oracle, h *history, s scenario, doubts []doubt) bool {
	if h.panic != "" && j.compares {
		return true
	}
	// An order that panics says nothing of how its later calls would end.
	excused := func() bool { return o.explains(h) || h.panic == "" && len(o.panics) > 0 }
	if excused() {
		return false
	}
	among := o.candidates(h)
	for _, d := range doubts {
		in := input{mode: anyOrder, scenario: s, among: among, pause: h.lasted}
		found := j.search(j.config(in, max(d.least, d.each*len(among))), false)
		for _, each := range found.histories {
			o.learn(each)
		}
		if excused() || len(found.Cases) > 0 || found.Inconclusive.Text != "" {
			j.noteVarying(o, h, s)
			return false
		}
	}
	return true
}

func (j *judge) noteVarying(o *oracle, h *history, s scenario) {
	for i, f := range h.fates {
		for result := range f.results {
			if o.varies(i, result) {
				j.varying[s.calls[i].method] = true
			}
		}
	}
}

// upholds is the last check of a charge, before it is reported.
func (l *leader) upholds(s scenario, charge *history) bool {
	l.warm = false // a result may be that of the first call in a process
	if charge.panic == "" && s.sequential() {
		// It is an order itself, so any results are right.
		return charge.all(waiting) != 0 && l.compares && !l.canRelease(s)
	}
	j := judge{leader: l, scenario: s, oracles: map[set]*oracle{}}
	o, part, made := j.oracleFor(charge)
	return j.stands(o, part, made, finalDoubt) && !l.stopped()
}

// account adds a search to the totals.
func (l *leader) account(found *pipeline.Outcome) {
	t := &l.total
	t.Runs, t.Steps = t.Runs+found.Runs, t.Steps+found.Steps
	t.Nested, t.Interrupted, t.Isolated = found.Nested, found.Interrupted, found.Isolated
	t.Undecided, t.Inexact = cmp.Or(t.Undecided, found.Undecided), cmp.Or(t.Inexact, found.Inexact)
	if found.OutOfBudget {
		t.Uncovered = "for some scenarios, " + found.Uncovered
	}
	for _, note := range found.Notes {
		l.note(note)
	}
	if found.Inconclusive.Text != "" && !found.Starved {
		l.doubts++
		l.doubt = cmp.Or(l.doubt, found.Inconclusive)
	}
	if l.Config.Progress != nil {
		l.Config.Progress(t.Runs)
	}
}
