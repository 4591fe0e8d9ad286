package report

// Choosing the few steps of a run that explain its finding.

import (
	"cmp"
	"maps"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// How much a step matters, from most to least.
const (
	essential  = iota // a departure from the default policy, or a party's last step
	between           // it changes what a preempted goroutine was working on
	related           // it uses an object that an essential step uses
	background        // any other step of a goroutine that matters
)

// In a run with few goroutines, all of them matter.
const fewGoroutines = 5

type story struct {
	*explainer
	steps []model.Step
	rank  map[int]int
	// focus is whose steps may serve as context: a dependency's only if the essential ones are there too.
	focus model.Origin
}

func (s *story) mark(step, rank int) {
	if old, marked := s.rank[step]; 0 <= step && step < len(s.steps) && (!marked || rank < old) {
		s.rank[step] = rank
	}
}

func (s *story) site(step int) model.Frame { return s.trace.Stacks[s.steps[step].Stack].Site() }

// telling reports whether a step shows the reader something of the program.
func (s *story) telling(step int) bool {
	op := s.steps[step].Op
	return s.site(step).Origin >= model.Dependency && op != abi.OpStart && op != abi.OpResume
}

// neighbour returns the nearest telling step of a goroutine, from a step onwards or backwards, or -1.
func (s *story) neighbour(goroutine, from, direction int) int {
	for i := from; 0 <= i && i < len(s.steps); i += direction {
		if s.steps[i].Goroutine == goroutine && s.telling(i) && (direction < 0 || s.steps[i].Op != abi.OpSpawned) {
			return i
		}
	}
	return -1
}

func (x *explainer) story(budget int) []string {
	s := &story{explainer: x, steps: x.trace.Steps, rank: map[int]int{}, focus: model.User}
	if x.finding.Step > 0 {
		s.steps = s.steps[:min(x.finding.Step, len(s.steps))]
	}
	if x.finding.Kind == finding.Livelock {
		s.steps = s.steps[:s.endOfInterest()]
	}
	s.markEssential()
	s.markContext()
	s.dropRepeats()
	order := slices.SortedFunc(maps.Keys(s.rank), func(a, b int) int { return cmp.Or(s.rank[a]-s.rank[b], b-a) })
	for n := min(len(order), budget); ; n-- {
		if lines := s.render(slices.Sorted(slices.Values(order[:n]))); len(lines) <= budget || n == 0 {
			return lines
		}
	}
}

// endOfInterest cuts a livelock off a little after the last step that was not a repetition.
func (s *story) endOfInterest() int {
	const turns = 2
	type visit struct{ goroutine, stack int }
	seen, end := map[visit]bool{}, 0
	for i, step := range s.steps {
		if v := (visit{step.Goroutine, step.Stack}); !seen[v] || step.Preempts {
			seen[v], end = true, i+1
		}
	}
	return min(end+turns, len(s.steps))
}

func (s *story) markEssential() {
	last := len(s.steps) - 1
	for i, step := range s.steps {
		if step.Note != "" || step.Stall > 0 {
			s.mark(i, essential)
		}
		if i > 0 && (step.Preempts || step.Stall > 0) {
			held := s.steps[i-1].Goroutine
			before, after := s.neighbour(held, i-1, -1), s.neighbour(held, i, 1)
			s.mark(before, essential)
			s.mark(after, essential)
			if len(s.names) <= fewGoroutines {
				s.mark(s.neighbour(step.Goroutine, i, 1), between)
			}
			s.markInterference(held, before, after)
		}
	}
	for _, p := range s.finding.Parties {
		if !p.Bystander {
			s.mark(s.neighbour(p.ID, last, -1), essential)
		}
		for _, h := range s.trace.Holds {
			if h.Goroutine == p.ID && h.To < 0 && h.From <= last && s.telling(h.From) {
				s.mark(h.From, essential)
			}
		}
	}
	if last >= 0 && s.finding.Kind == finding.Race {
		if at := s.neighbour(s.steps[last].Goroutine, last, -1); at >= 0 {
			s.mark(at, essential)
		} else {
			s.mark(last, essential)
		}
	}
}

// markInterference marks what others did, while a goroutine was held back, to the objects on either side of the gap.
func (s *story) markInterference(held, before, after int) {
	var objects []int
	for _, step := range []int{before, after} {
		if step >= 0 && s.steps[step].Object != 0 {
			objects = append(objects, s.steps[step].Object)
		}
	}
	if after < 0 {
		after = len(s.steps)
	}
	s.markEachLineOnce(before+1, after, between, func(step model.Step) bool {
		return step.Goroutine != held && slices.Contains(objects, step.Object)
	})
}

// markEachLineOnce marks the last wanted step at each line of source: a loop need not be told twice.
func (s *story) markEachLineOnce(from, to, rank int, wanted func(model.Step) bool) {
	type visit struct {
		goroutine int
		at        model.Frame
	}
	lines, visits := map[model.Frame]int{}, map[visit]bool{}
	for i := to - 1; i >= from; i-- {
		step := s.steps[i]
		if !wanted(step) || !s.telling(i) || s.routine(step) || rank > between && s.site(i).Origin < s.focus {
			continue
		}
		const mostGoroutines = 2
		if v := (visit{step.Goroutine, s.site(i)}); !visits[v] && lines[v.at] < mostGoroutines {
			visits[v] = true
			lines[v.at]++
			if isRelease(step.Op) {
				s.mark(i, rank+2)
			} else {
				s.mark(i, rank)
			}
		}
	}
}

func (s *story) routine(step model.Step) bool {
	return step.Op == abi.OpSpawned || step.Op == abi.OpGroupAdd || step.Op == abi.OpGroupDone ||
		slices.ContainsFunc(s.trace.Stacks[step.Stack], func(f model.Frame) bool { return f.Func == "(*cancelCtx).Done" })
}

func isRelease(op abi.Op) bool {
	return op == abi.OpUnlock || op == abi.OpWriteUnlock || op == abi.OpReadUnlock || op == abi.OpOnceDone
}

func (s *story) markContext() {
	objects, goroutines := map[int]bool{}, map[int]bool{}
	for i, rank := range s.rank {
		inDependency := s.site(i).Origin == model.Dependency || dependencyLines(s.trace.Stacks[s.steps[i].Stack]) != ""
		if rank == essential && inDependency && s.steps[i].Note == "" {
			s.focus = model.Dependency
		}
		if step := s.steps[i]; rank == essential && step.Op != abi.OpGroupWait && step.Op != abi.OpGroupAdd {
			objects[step.Object], goroutines[step.Goroutine] = step.Object != 0, true
		}
	}
	s.markEachLineOnce(0, len(s.steps), related, func(step model.Step) bool { return objects[step.Object] })
	for i, rank := range s.rank {
		goroutines[s.steps[i].Goroutine] = goroutines[s.steps[i].Goroutine] || rank <= related
	}
	s.markEachLineOnce(0, len(s.steps), background, func(step model.Step) bool { return goroutines[step.Goroutine] || len(s.names) <= fewGoroutines })
	maps.DeleteFunc(s.rank, func(_, rank int) bool { return rank > background+1 })
}

// dropRepeats keeps only the last of the steps that one line takes in a row, as a call into a library does.
func (s *story) dropRepeats() {
	marked := slices.Sorted(maps.Keys(s.rank))
	for n := 1; n < len(marked); n++ {
		first, second := marked[n-1], marked[n]
		a, b := s.steps[first], s.steps[second]
		interrupted := slices.ContainsFunc(s.steps[first+1:second+1], func(step model.Step) bool {
			return step.Goroutine != a.Goroutine || step.Stall > 0
		})
		if !interrupted && s.site(first) == s.site(second) && a.Note == "" && a.Stall == 0 && (a.Op != abi.OpRead || b.Op != abi.OpWrite) {
			s.mark(second, s.rank[first])
			delete(s.rank, first)
		}
	}
}
