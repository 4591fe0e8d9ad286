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
	decisive   = iota // one of the deciding pair, where an injected fault struck, or the first party's last step
	essential         // a departure from the default policy, or another party's last step
	between           // it changes what a preempted goroutine was working on
	related           // it uses an object that an essential step uses
	background        // any other step of a goroutine that matters
)

const (
	// In a run with few goroutines, all of them matter.
	fewGoroutines = 5
	// mostDepartures is more than a report has room for. A run that could not be shrunk may have millions.
	mostDepartures = 20
	// mostAlike is how many departures at one line are told. More are the turns of a loop.
	mostAlike = 3
	// sequel is how many steps a goroutine that was held back has, in which to act on what it saw before.
	sequel = 4
	// nearby is how far from an essential step, in a crowd, another can be and still serve as its context.
	nearby = 50
)

type story struct {
	*explainer
	steps []model.Step
	rank  map[int]int
	// crowded says that the run has too many goroutines for all of them to matter.
	crowded bool
	// past says which steps can have led to the finding.
	past []bool
	// focus is whose lines serve as context: a dependency's only if the essential steps are there too.
	focus model.Origin
	// mixed has the lines that hold several atomic operations, whose text does not tell those apart.
	mixed map[model.Frame]bool
}

func (s *story) mark(step, rank int) {
	if old, marked := s.rank[step]; 0 <= step && step < len(s.steps) && (!marked || rank < old) {
		s.rank[step] = rank
	}
}

func (s *story) site(step int) model.Frame { return s.line(s.steps[step]) }

// contextLine is the line of a step that is only context. A call into a dependency that is not at fault is one line.
func (s *story) contextLine(step int) model.Frame {
	if at := s.site(step); at.Origin >= s.focus {
		return at
	}
	return s.trace.Stacks[s.steps[step].Stack].Site()
}

// shown returns the line that a marked step is shown with.
func (s *story) shown(step int) model.Frame {
	if s.rank[step] <= between || s.steps[step].Op == abi.OpStart {
		return s.site(step)
	}
	return s.contextLine(step)
}

// telling reports whether a step shows the reader something of the program.
func (s *story) telling(i int) bool {
	step := s.steps[i]
	return s.site(i).Origin >= model.Dependency && step.Op != abi.OpStart && (step.Op != abi.OpResume || step.Case != 0)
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

// story returns the steps that explain the finding, in at most budget lines.
func (x *explainer) story(budget int) []string {
	s := &story{explainer: x, steps: x.trace.Steps[:stepsUntil(x.finding, x.trace)], rank: map[int]int{}, focus: model.User}
	if len(s.steps) == 0 {
		return nil
	}
	s.past = CausalPast(x.finding, x.trace)
	s.crowded = len(slices.DeleteFunc(slices.Clone(x.names), x.onlyPrepares)) > fewGoroutines
	if x.finding.Kind == finding.Livelock {
		s.steps = s.steps[:s.endOfInterest()]
	}
	s.markDecisive()
	s.markFaults()
	s.markDepartures()
	s.markParties()
	s.markContext()
	if s.crowded {
		s.dropCrowd()
		s.markSightings()
	}
	s.markAroundFaults()
	s.markCasesTaken()
	s.findMixedLines()
	s.dropRepeats()
	if len(s.rank) == 0 {
		s.mark(len(s.steps)-1, essential)
	}
	return s.fit(budget)
}

// fit drops the steps that matter least, and then faults, until the rest fit.
func (s *story) fit(budget int) []string {
	order := slices.SortedFunc(maps.Keys(s.rank), func(a, b int) int { return cmp.Or(s.rank[a]-s.rank[b], b-a) })
	n, faults := min(len(order), budget), min(len(s.trace.Faults), budget/2)
	for {
		lines := s.layOut(slices.Sorted(slices.Values(order[:n])), faults)
		switch {
		case len(lines) <= budget:
			return lines
		case n > 1 && (s.rank[order[n-1]] > decisive || faults <= 1):
			n--
		case faults > 0:
			faults--
		default:
			return lines[:budget]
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
	for _, i := range deciding(s.trace) {
		end = max(end, i+1)
	}
	return min(end+turns, len(s.steps))
}

func (s *story) markDecisive() {
	for _, i := range deciding(s.trace) {
		s.mark(i, decisive)
	}
}

// markDepartures marks the latest departures from the default policy, with those in the causal past first.
func (s *story) markDepartures() {
	var inPast, others []int
	atStack := map[int]int{}
	for i, step := range slices.Backward(s.steps) {
		if step.Note == "" && step.Stall == 0 && !step.Preempts {
			continue
		}
		stack := step.Stack
		if step.Preempts && i > 0 {
			stack = s.steps[i-1].Stack
		}
		atStack[stack]++
		switch {
		case atStack[stack] > mostAlike:
		case s.past[i] || step.Preempts && i > 0 && s.past[i-1]:
			inPast = append(inPast, i)
		case !s.trace.Diagnosis.CutShort: // shrinking could not do without it
			others = append(others, i)
		}
	}
	departures := slices.Concat(inPast, others)
	for _, i := range departures[:min(len(departures), mostDepartures)] {
		s.markDeparture(i)
	}
}

func (s *story) markDeparture(i int) {
	step := s.steps[i]
	if step.Note != "" || step.Stall > 0 {
		s.mark(i, essential)
	}
	if i == 0 || !step.Preempts && step.Stall == 0 {
		return
	}
	held := s.steps[i-1].Goroutine
	before, after := s.neighbour(held, i-1, -1), s.neighbour(held, i, 1)
	s.mark(before, essential)
	s.mark(after, essential)
	if !s.crowded && !s.isSibling(step.Goroutine) {
		s.mark(s.neighbour(step.Goroutine, i, 1), between)
	}
	s.markInterference(held, before, after)
	for n := 0; n < sequel && after >= 0 && s.crowded; n++ {
		after = s.neighbour(held, after+1, 1)
		if after >= 0 && !s.routine(s.steps[after]) && !isRelease(s.steps[after].Op) {
			s.mark(after, related)
		}
	}
}

func (s *story) markParties() {
	last := len(s.steps) - 1
	for n, p := range s.finding.Parties {
		if p.Bystander && s.isSibling(p.ID) || s.isHarness(p) {
			continue
		}
		if n == 0 {
			s.mark(s.lastStep(p.ID), decisive)
		} else if !p.Bystander {
			s.mark(s.lastStep(p.ID), essential)
		}
		if s.finding.Kind == finding.Leak {
			forebear := s.forebear(p.ID)
			s.mark(slices.IndexFunc(s.steps, func(step model.Step) bool { return step.Goroutine == forebear }), essential)
		}
		for _, h := range s.trace.Holds {
			if h.Goroutine == p.ID && h.To < 0 && h.From <= last && s.telling(h.From) {
				s.mark(h.From, essential)
			}
		}
	}
	if s.finding.Kind != finding.Race {
		return
	}
	if at := s.neighbour(s.steps[last].Goroutine, last, -1); at >= 0 {
		s.mark(at, essential)
	} else {
		s.mark(last, essential)
	}
}

// lastStep returns a goroutine's last telling step. One that runs only the standard library has its last with a line.
func (s *story) lastStep(goroutine int) int {
	if i := s.neighbour(goroutine, len(s.steps)-1, -1); i >= 0 {
		return i
	}
	for i, step := range slices.Backward(s.steps) {
		if step.Goroutine == goroutine && s.site(i).File != "" {
			return i
		}
	}
	return -1
}

// markSightings marks the last two objects that a failed assertion's goroutine used, and who had used each before it.
// In a crowd that may be long ago, and is often what the assertion is about.
func (s *story) markSightings() {
	const mostObjects = 2
	if s.finding.Kind != finding.Assertion || len(s.finding.Parties) == 0 {
		return
	}
	failing, objects := s.finding.Parties[0].ID, map[int]bool{}
	own := func(i int) bool {
		return s.telling(i) && s.site(i).Origin == model.User && !s.routine(s.steps[i]) && !isRelease(s.steps[i].Op)
	}
	at := len(s.steps)
	for range sequel {
		at = s.neighbour(failing, at-1, -1)
		if at < 0 || len(objects) == mostObjects {
			return
		}
		if !own(at) || objects[s.steps[at].Object] {
			continue
		}
		for i, step := range slices.Backward(s.steps[:at]) {
			if step.Goroutine != failing && step.Conflicts(&s.steps[at]) && own(i) && !s.isSibling(step.Goroutine) {
				objects[s.steps[at].Object] = true
				s.mark(at, related)
				s.mark(i, related)
				break
			}
		}
	}
}

// onlyPrepares reports whether the goroutine with a name is one on which package prop builds a state.
func (x *explainer) onlyPrepares(name string) bool {
	return x.generated && (name == "test" || name == "before")
}

// markInterference marks what others did, while a goroutine was held back, to the objects on either side of the gap.
func (s *story) markInterference(held, before, after int) {
	var objects []int
	for _, step := range []int{before, after} {
		if step >= 0 {
			objects = append(objects, s.steps[step].Objects()...)
		}
	}
	if after < 0 {
		after = len(s.steps)
	}
	s.markEachLineOnce(before+1, after, between, func(step model.Step) bool {
		return step.Goroutine != held && slices.ContainsFunc(step.Objects(), func(object int) bool { return slices.Contains(objects, object) })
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
		if !wanted(step) || !s.telling(i) || s.routine(step) {
			continue
		}
		at := s.site(i)
		if rank > between {
			at = s.contextLine(i)
		}
		if rank > between && (at.Origin < s.focus || s.isSibling(step.Goroutine) || s.onlyPrepares(s.names[step.Goroutine])) {
			continue
		}
		const mostGoroutines = 2
		if v := (visit{step.Goroutine, at}); !visits[v] && lines[at] < mostGoroutines {
			visits[v] = true
			lines[at]++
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
		step := s.steps[i]
		if rank > essential {
			continue
		}
		// A dependency that only waits for the network, as a codec does, is not the one at fault.
		if s.site(i).Origin == model.Dependency && step.Note == "" && step.Op != abi.OpNet && step.Op != abi.OpResume {
			s.focus = model.Dependency
		}
		if step.Op != abi.OpGroupWait && step.Op != abi.OpGroupAdd {
			objects[step.Object], goroutines[step.Goroutine] = step.Object != 0, true
		}
	}
	s.markEachLineOnce(0, len(s.steps), related, func(step model.Step) bool { return objects[step.Object] })
	for i, rank := range s.rank {
		goroutines[s.steps[i].Goroutine] = goroutines[s.steps[i].Goroutine] || rank <= related
	}
	s.markEachLineOnce(0, len(s.steps), background, func(step model.Step) bool { return goroutines[step.Goroutine] || !s.crowded })
	maps.DeleteFunc(s.rank, func(_, rank int) bool { return rank > background+1 })
}

// dropCrowd drops the context that cannot have led to the finding, or is far from every essential step.
func (s *story) dropCrowd() {
	var anchors []int
	for i, rank := range s.rank {
		if rank <= essential {
			anchors = append(anchors, i)
		}
	}
	maps.DeleteFunc(s.rank, func(i, rank int) bool {
		near := slices.ContainsFunc(anchors, func(anchor int) bool {
			far := max(i-anchor, anchor-i) > nearby
			return !far && (s.steps[i].Goroutine == s.steps[anchor].Goroutine || s.steps[i].Conflicts(&s.steps[anchor]) || rank == related)
		})
		return rank >= related && (!s.past[i] || !near)
	})
}

// markCasesTaken marks the step that wakes from each marked select, since only that knows its case.
func (s *story) markCasesTaken() {
	for _, i := range slices.Collect(maps.Keys(s.rank)) {
		if step := s.steps[i]; step.Op == abi.OpSelect && step.Blocks {
			if next := s.neighbour(step.Goroutine, i+1, 1); next >= 0 && s.steps[next].Op == abi.OpResume {
				s.mark(next, s.rank[i])
			}
		}
	}
}

func (s *story) findMixedLines() {
	s.mixed = map[model.Frame]bool{}
	first := map[model.Frame]abi.Op{}
	for i, step := range s.steps {
		if isAtomic(step.Op) {
			at := s.site(i)
			first[at] = cmp.Or(first[at], step.Op)
			s.mixed[at] = s.mixed[at] || first[at] != step.Op
		}
	}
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
		saysMore := a.Note != "" || a.Stall > 0 || a.Op == abi.OpRead && b.Op == abi.OpWrite || slices.Contains(deciding(s.trace), first)
		if !interrupted && !saysMore && s.shown(first) == s.shown(second) {
			s.mark(second, s.rank[first])
			delete(s.rank, first)
		}
	}
}
