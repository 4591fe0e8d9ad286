package strategy

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// pos is partial order sampling (Yuan, Yang and Gu, 2018): each pending operation has a random
// priority, drawn again when a conflicting operation happens.
type pos struct {
	ranking
	stallOdds int
	coarse    bool
	rivals    []*Task
}

// rivalLimit bounds the cost of a step: in a crowd, only the likeliest next ones are compared.
const rivalLimit = 32

func (p *pos) Reset(s *model.Schedule) {
	p.ranking.Reset(s)
	p.stallOdds, p.coarse = p.Dice.stallOdds(s.Steps), s.Coarse
}

func (p *pos) Ready(t *Task) {
	t.priority, t.unspent = 0, p.coarse && (t.Op == abi.OpStart || t.Op == abi.OpResume)
	p.ranking.Ready(t)
}

func (p *pos) Next(m *Moment) *Task {
	if len(p.heap) == 0 {
		return nil
	}
	if t := m.Current; m.Fresh && t != nil {
		if !t.unspent {
			p.rank(t, p.draw())
		}
		t.unspent = false
	}
	if m.CanStall && p.OneIn(p.stallOdds) {
		return nil
	}
	next := p.at(0)
	if next.Object == 0 || !next.CanRun() {
		return next
	}
	p.rivals = p.rivals[:0]
	for i := 1; i < min(len(p.heap), rivalLimit); i++ {
		if t := p.at(i); t.Object == next.Object && (!onlyReads(t.Op) || !onlyReads(next.Op)) {
			p.rivals = append(p.rivals, t)
		}
	}
	for _, t := range p.rivals {
		p.rank(t, p.draw())
	}
	return next
}

func onlyReads(op abi.Op) bool {
	return op == abi.OpLoad || op == abi.OpRead || op == abi.OpMapLoad || op == abi.OpLen
}
