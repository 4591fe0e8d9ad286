package shrink

// Which of a failing run's waits are likely to matter.
//
// A wait is a suspect if it lies in the failure's causal past. It is the likelier to matter if, meanwhile,
// another goroutine in that past has used what the waiting one was working on.

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// ahead is how many of a goroutine's next steps count as what it is about to do.
const ahead = 4

type suspect struct {
	model.Wait
	weight float64
}

// past is a failure's causal past. It refers to steps by their indexes in the trace.
type past struct {
	*model.Trace
	has []bool
	// uses lists the steps of the past on each object, and own all the steps of each goroutine.
	uses, own map[int][]int
	// goroutines gives the index for a path.
	goroutines map[string]int
}

func pastOf(f *Failure) *past {
	trace := &f.Trace
	p := &past{Trace: trace, uses: map[int][]int{}, own: map[int][]int{}, goroutines: map[string]int{}}
	for i, g := range trace.Goroutines {
		p.goroutines[g.Path] = i
	}
	count := trace.Count(cmp.Or(f.Step, f.Steps))
	for i := range trace.Steps[:count] {
		g := trace.Steps[i].Goroutine
		p.own[g] = append(p.own[g], i)
	}
	ends := []int{count - 1}
	for _, party := range f.Parties {
		if own := p.own[party]; len(own) > 0 {
			ends = append(ends, own[len(own)-1])
		}
	}
	p.has = trace.Past(ends...)
	for i := range trace.Steps {
		if !p.has[i] {
			continue
		}
		for _, object := range trace.Steps[i].Objects() {
			p.uses[object] = append(p.uses[object], i)
		}
	}
	return p
}

// suspectsOf returns the suspects in the order in which their waits ended.
func suspectsOf(f *Failure) []suspect {
	p := pastOf(f)
	type site struct{ name, what string }
	var suspects []suspect
	crowd := map[site]int{}
	for _, turn := range f.Record.Turns {
		if weight := p.weigh(&turn, cmp.Or(f.Step, f.Steps)); weight > 0 {
			suspects = append(suspects, suspect{turn.Wait, weight})
			crowd[site{turn.After.Site, turn.After.What}]++
		}
	}
	for i := range suspects { // or one busy loop would get all the attempts
		after := suspects[i].After
		suspects[i].weight /= math.Sqrt(float64(crowd[site{after.Site, after.What}]))
	}
	return suspects
}

// weigh says how likely a wait is to matter to a failure at the step numbered end. The weights only order the attempts.
func (p *past) weigh(turn *model.Turn, end int) float64 {
	if turn.Last > end {
		return 0
	}
	g := p.goroutines[turn.After.Goroutine]
	from, to := p.Count(turn.Last), p.Count(min(cmp.Or(turn.Next, end), end))
	own := p.own[g]
	next, _ := slices.BinarySearch(own, from)
	var around []*model.Step // the step before the wait, and the next few
	inPast := false
	for _, i := range own[max(next-1, 0):min(next+ahead, len(own))] {
		around = append(around, &p.Steps[i])
		inPast = inPast || p.has[i]
	}
	tooLate := next == len(own) // what it had yet to do may be just what the failure lacked
	if pending := p.Goroutines[g].Next; tooLate && turn.Next == 0 {
		around = append(around, &model.Step{Op: pending.Op, Object: pending.Object, Stack: pending.Stack})
	} else if i := p.Index(turn.Next); tooLate && i >= 0 {
		around = append(around, &p.Steps[i])
	}
	if !inPast && !tooLate {
		return 0
	}
	weight := float64(bits.Len(uint(min(cmp.Or(turn.Next, end), end) - cmp.Or(turn.Due, turn.Next, end) + 1)))
	weight = max(weight*weight, 1)
	if turn.Due == 0 {
		weight = 0.5
	}
	if slices.ContainsFunc(around, func(s *model.Step) bool { return p.contested(s, from, to) }) {
		weight *= 8
	}
	if slices.ContainsFunc(around, func(s *model.Step) bool { return p.Stacks[s.Stack].Site().Origin >= model.Dependency }) {
		weight *= 4
	}
	if turn.Stalls > 0 {
		weight *= 2
	}
	if turn.After.What == model.OpName(abi.OpSpawned) {
		weight /= 2
	}
	return weight
}

// contested reports whether a step of the past, with an index from from up to to, conflicts with s.
func (p *past) contested(s *model.Step, from, to int) bool {
	const most = 64 // a long wait need not be read to its end
	for _, object := range s.Objects() {
		uses := p.uses[object]
		first, _ := slices.BinarySearch(uses, from)
		for _, i := range uses[first:min(first+most, len(uses))] {
			if i < to && p.Steps[i].Goroutine != s.Goroutine && p.Steps[i].Conflicts(s) {
				return true
			}
		}
	}
	return false
}
