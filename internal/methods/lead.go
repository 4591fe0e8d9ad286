package methods

// The search as a whole: saved recordings, then scenario after scenario.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/known"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/timeshare"
)

const (
	// A bug's chance in each run is the same however the runs are spread, but most bugs need particular
	// calls. So a scenario gets only enough runs to pay for running its orders.
	defaultScenarios, defaultRuns = 2500, 40
	// scenariosForRuns is how many there are if the runs of each are given, as in prop.Check.
	scenariosForRuns = 100
	// A type that changes package-level variables gets some runs in fresh processes, which are a hundred
	// times slower. So only one scenario in so many has those.
	coldEvery = 50
	// A search gives up once mostDoubts of its scenarios could not be explored.
	mostDoubts = 3
)

type leader struct {
	*pipeline.Session
	*Subject
	ctx context.Context
	// runs is how many each scenario gets.
	runs     int
	searches uint64
	// warm says that the scenario in hand has no runs in fresh processes.
	warm bool

	total pipeline.Outcome
	// firstFailure is the total as it was before any shrinking.
	firstFailure search.Effort
	err          error
	// doubt is why the first of so many searches was inconclusive.
	doubt  model.Remark
	doubts int
	// varying holds the methods with results that could not be compared.
	varying map[string]bool
	// examined holds the sequences that are known to hang or panic.
	examined   []scenario
	statements known.Statements
	// leaks says that goroutines are left behind, or would be if the value were not shut down.
	leaks atomic.Bool
	// reuses says that two runs have had the same value.
	reuses bool
}

// Lead is the subject's pipeline.Lead.
func (s *Subject) Lead(ctx context.Context, session *pipeline.Session) (*pipeline.Outcome, error) {
	began := time.Now()
	l := &leader{Session: session, Subject: s, ctx: ctx, runs: cmp.Or(session.Config.Runs, defaultRuns), varying: map[string]bool{}}
	found := l.lead()
	if l.err != nil {
		return nil, l.err
	}
	l.total.Elapsed = time.Since(began)
	if found == nil {
		return &l.total, nil
	}
	found.Effort, found.Observed, found.Exhaustive = l.total.Effort, nil, false
	for _, c := range found.Cases {
		c.Effort = cmp.Or(l.firstFailure, l.total.Effort)
	}
	return found, nil
}

func (l *leader) stopped() bool {
	return l.err != nil || l.total.Interrupted || timeshare.IsOver(l.ctx) || l.total.Nested || l.doubts >= mostDoubts
}

// spare returns how much of a wanted time may go to work that a report can do without. Most of what is left
// before a deadline is kept for confirming and reporting a failure.
func (l *leader) spare(wanted time.Duration) time.Duration {
	const parts = 4
	if deadline, ok := l.ctx.Deadline(); ok {
		return min(wanted, time.Until(deadline)/parts)
	}
	return wanted
}

func (l *leader) note(text string) {
	if !slices.Contains(l.total.Notes, text) {
		l.total.Notes = append(l.total.Notes, text)
	}
}

// budget returns how many scenarios to try, and for how long. A zero lifts that limit.
func (l *leader) budget() (count int, limit time.Duration) {
	switch {
	case l.Config.Runs > 0: // there may be a time although the user gave none, to keep go test's deadline
		return scenariosForRuns, l.Config.Time
	case l.Config.Time > 0:
		return 0, l.Config.Time
	}
	return defaultScenarios, search.DefaultTime
}

// lead returns the outcome of a search with findings, or nil.
func (l *leader) lead() (allowed *pipeline.Outcome) {
	for _, saved := range l.Saved {
		if found := l.replay(saved); found != nil {
			return found
		}
	}
	if found := l.report(l.tryTogether(scenario{}, 1, nil)); found != nil { // creating the value goes wrong
		return found
	}
	count, limit := l.budget()
	deck := l.newDeck(l.methods, l.waiters())
	ends, tried := time.Now().Add(limit), 0
	for n := 0; (count == 0 || n < count) && !l.stopped(); n++ {
		s := deck.deal()
		if n%max(l.Config.Shards, 1) != l.Config.Shard {
			continue
		}
		if limit > 0 && tried > 0 && time.Now().After(ends) && l.total.Runs >= l.Config.MinRuns {
			break
		}
		tried++
		l.warm = tried%coldEvery != 0
		l.searches = uint64(n) << 20 // so that a scenario's schedules do not depend on the shard
		began, met := time.Now(), len(l.Known)
		f := l.tryNew(s)
		found := l.report(f)
		if f != nil && found == nil && len(l.Known) == met && timeshare.IsOver(l.ctx) {
			l.total.Undecided = "the budget ran out before this was confirmed to go wrong: " + l.sequence(f.scenario)
		}
		if found != nil && slices.ContainsFunc(found.Cases, l.Fails) {
			return found
		}
		if len(l.Known) > met { // or shrinking it might use up the time for finding others
			ends = ends.Add(l.spare(time.Since(began)))
		}
		allowed = cmp.Or(allowed, found)
	}
	l.conclude(tried)
	return allowed
}

func (l *leader) conclude(tried int) {
	if l.doubts > 0 {
		l.total.Inconclusive = l.doubt
		return
	}
	if tried == 0 && timeshare.IsOver(l.ctx) {
		l.total.Inconclusive, l.total.Starved = model.Remark{Text: report.NoRun}, true
		return
	}
	if len(l.varying) > 0 {
		names := strings.Join(slices.Sorted(maps.Keys(l.varying)), ", ")
		l.note("some results of " + names + " vary even one call at a time, and those were not compared")
		if l.reuses {
			l.note("the function that creates the value returned the same one again: each run needs a fresh one")
		}
	}
	spread := fmt.Sprintf("the runs were spread over %s of %s", report.Count(tried, "scenario"), report.Count(len(l.methods), "method"))
	if tried <= report.Handful {
		spread += report.TooFew
	}
	l.note(spread)
}

// tryNew tries a scenario, without the calls that would keep it from getting to its concurrent part.
func (l *leader) tryNew(s scenario) *failure {
	for {
		inOrder := l.everyOrder(s)
		if inOrder.Inconclusive.Text != "" {
			l.blameSequence(s)
			return nil
		}
		if f := l.lookAlone(s, inOrder); f != nil {
			return f
		}
		obstacle := -1
		if len(inOrder.histories) > 0 {
			h := inOrder.histories[0]
			obstacle = slices.IndexFunc(h.fates, func(f fate) bool { return f.state == waiting || f.state == panicked && !l.compares })
		}
		if obstacle >= 0 && s.calls[obstacle].lane == before {
			s = s.keeping(s.all() &^ only(obstacle))
			continue
		}
		f := l.try(s, inOrder, l.runs)
		if f == nil {
			return nil
		}
		l.firstFailure = l.total.Effort
		if listed := l.asListed(*f); listed != nil {
			return listed
		}
		return l.shrink(f)
	}
}

// replay runs a saved recording. Its charge must stand again, since the type's specification is today's
// code. If it no longer fails, its calls get a new search.
func (l *leader) replay(saved pipeline.Saved) *pipeline.Outcome {
	in, err := decodeInput(saved.Input)
	if err != nil || in.mode != together || !l.fits(in.scenario) {
		l.note(saved.File + " was not run: it does not hold calls of this type's methods")
		return nil
	}
	config := l.config(*in, 1)
	config.First, config.Rough = []model.Known{saved.Known}, false
	f := &failure{scenario: in.scenario, charge: in.charge}
	found := l.search(config, f.deadlocks())
	effort := l.total.Effort
	if slices.ContainsFunc(found.Cases, l.Fails) && (in.charge == nil || l.upholds(in.scenario, in.charge)) {
		l.firstFailure = effort
		return l.dress(f, found.Outcome)
	}
	if len(found.Cases) > 0 && in.charge == nil {
		return nil
	}
	again := l.report(l.try(in.scenario, l.everyOrder(in.scenario), l.thoroughRuns()))
	if again == nil || !slices.ContainsFunc(again.Cases, l.Fails) {
		return nil
	}
	return again
}

// deadlocks reports whether a deadlock is what the failure consists of.
func (f *failure) deadlocks() bool {
	return f.charge == nil || f.charge.panic == "" && f.charge.all(waiting) != 0
}

// report searches a failure in full, which shrinks its schedule. It returns nil if that finds nothing new.
func (l *leader) report(f *failure) *pipeline.Outcome {
	if f == nil || f.novelty == namesake || f.charge != nil && !l.upholds(f.scenario, f.charge) {
		return nil
	}
	if f.isWrongResult() && f.gap == "" {
		l.findGap(f)
	}
	found := l.search(l.again(f), f.deadlocks())
	switch {
	case len(found.Cases) > 0:
		return l.dress(f, found.Outcome)
	case found.failed: // it is known
	case l.stopped() || f.charge != nil && f.deadlocks(): // the call was only slow
	default:
		l.total.Undecided = cmp.Or(l.total.Undecided, "these calls went wrong once, and never again: "+l.sequence(f.scenario))
	}
	return nil
}

// again returns the search that shows a failure once more.
func (l *leader) again(f *failure) pipeline.Config {
	const margin = 10
	config := l.config(f.input(), margin*max(f.runs, l.runs))
	config.Seed, config.Rough = f.seed, false
	if f.seen != nil {
		config.First = []model.Known{{Schedule: f.seen.Original}}
	}
	return config
}

// dress adds what only the leader can say.
func (l *leader) dress(f *failure, found *pipeline.Outcome) *pipeline.Outcome {
	c := found.Cases[0]
	if f.sequential() && c.Run.Record.Preemptions == 0 { // or it has met one of the type's own goroutines
		c.Message = "with no concurrency: " + c.Message
	}
	waits := !f.sequential() && slices.ContainsFunc(l.everyOrder(f.scenario).histories, func(h *history) bool { return h.all(waiting) != 0 })
	found.Notes = append(slices.Clone(l.total.Notes), l.paste(f, c.Run.Observed, habits{leaks: l.leaks.Load(), waits: waits}))
	return found
}
