package engine

// Writing down a run's waits, from which the strategy model.Waiting can repeat it.
//
// A goroutine has waited if, while it was ready, time stalled or the turn was open and went to another.
// One that is woken and runs as soon as its waker blocks has not, so a calm stretch adds nothing.

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// turnKeeper is the part of the recorder that makes Record.Turns.
type turnKeeper struct {
	turns []model.Turn
	// contests counts the stalls, and the steps that did more than go on with the last goroutine.
	contests int
	// picks counts the times that the strategy was asked.
	picks int
	// afterStall says that time has stalled since the last step. The turn is then open, since the goroutine that had it has waited.
	afterStall bool
}

// pendingTurn is what is known so far of a goroutine's wait for its next step.
type pendingTurn struct {
	model.Turn
	// These are the run's counts when it began.
	contests, picks, steps int
}

// leastPatience lets the others finish what they are doing in a run that has gone another way.
const leastPatience = 4096

func (k *turnKeeper) begin(g *goroutine, steps int) {
	p := &g.notes.turn
	*p = pendingTurn{Turn: model.Turn{Last: p.Last}, contests: k.contests, picks: k.picks, steps: steps}
}

// stalled comes after the stall's timers have fired. Those whom they woke have not waited through it.
func (k *turnKeeper) stalled(run *run) {
	k.contests++
	k.afterStall = true
	for _, g := range run.all {
		switch {
		case g.status != ready && g.status != queued:
		case g.notes.turn.picks == k.picks:
			k.begin(g, run.steps)
		case g.CanRun():
			g.notes.turn.Stalls++
			g.notes.turn.goesLate(run.steps + 1)
		}
	}
}

func (p *pendingTurn) goesLate(step int) {
	if p.Due == 0 {
		p.Due = step
	}
}

// stepping notes that g takes the step at a place, which the default policy would have given to usual.
func (k *turnKeeper) stepping(run *run, g, usual *goroutine, at model.Place) {
	m := &run.moment
	k.end(g, run.steps, run.steps)
	if k.afterStall || !m.Continues() || m.Current != &g.Task {
		k.contests++
	}
	k.afterStall = false
	if usual != nil && usual != g && !run.imposes() {
		usual.notes.turn.goesLate(run.steps)
		usual.notes.turn.Preempted = usual.notes.turn.Preempted || run.preempts(g)
	}
	g.notes.turn.Last = run.steps
	k.begin(g, run.steps)
	if g.Op == abi.OpResume {
		g.After.Resumes++
	} else {
		g.After = model.Position{Place: at}
	}
}

// end keeps g's wait, if it has had one. Next is the number of g's step, or 0 if the run has ended first.
func (k *turnKeeper) end(g *goroutine, next, steps int) {
	p := &g.notes.turn
	if p.contests == k.contests {
		return
	}
	p.After, p.Next, p.Patience = g.After, next, leastPatience+2*(steps-p.steps)
	k.turns = append(k.turns, p.Turn)
}

func (k *turnKeeper) conclude(run *run) []model.Turn {
	for _, g := range run.all {
		if g.status == ready || g.status == queued {
			k.end(g, 0, run.steps)
		}
	}
	return k.turns
}
