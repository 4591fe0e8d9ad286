package report

// Laying out the steps that a story has chosen.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// longGap is the fewest steps left out that are worth a line.
const longGap = 12

// layout is one attempt to fit a story into its lines.
type layout struct {
	*story
	rows   [][]string
	margin string
	// previous is the step of the last row, or -1.
	previous int
	// within has the function and the caller that were last named for each goroutine inside a dependency.
	within map[int][2]string
	// met says which goroutines have had a row.
	met map[int]bool
}

// layOut returns the lines for some steps, in order, and for at most some faults between any two.
func (s *story) layOut(chosen []int, faults int) []string {
	if len(chosen) == 0 {
		return nil
	}
	width := len(strconv.Itoa(s.trace.Number(chosen[len(chosen)-1])))
	l := layout{story: s, previous: -1, margin: strings.Repeat(" ", width+2), within: map[int][2]string{}, met: map[int]bool{}}
	for _, i := range chosen {
		told := l.faults(i, faults)
		l.departures(told, i)
		l.gap(told, i)
		step, at := s.steps[i], s.shown(i)
		l.rows = append(l.rows, []string{fmt.Sprintf("%*d", width, s.trace.Number(i)), s.names[step.Goroutine], place(at), s.action(step, at), l.remarks(step, at)})
		l.previous = i
	}
	l.departures(l.faults(min(len(s.steps), s.faultsUntil()), faults), len(s.steps)-1)
	l.mutexWaits()
	return align(l.rows)
}

func (l *layout) aside(format string, args ...any) {
	l.rows = append(l.rows, []string{l.margin + fmt.Sprintf(format, args...)})
}

// faults tells of those since the last row and before a step, and returns the step up to which it has told all.
// If they are too many, the latest injected ones come first.
func (l *layout) faults(to, most int) (told int) {
	told = l.previous
	faults := slices.DeleteFunc(slices.Clone(l.trace.Faults), func(f model.Fault) bool { return f.Step < l.previous || f.Step >= to })
	others := max(len(faults)-most, 0)
	for range others {
		least := max(slices.IndexFunc(faults, func(f model.Fault) bool { return !f.Injected }), 0)
		faults = slices.Delete(faults, least, least+1)
	}
	if others > 0 {
		l.aside("... %s and recoveries", Count(others, "fault"))
	}
	for _, f := range faults {
		if f.Step > told {
			l.departures(told, f.Step)
			l.gap(told, f.Step)
			told = f.Step
		}
		l.aside("~ %s ~", l.sentence(f))
	}
	return told
}

// departures tells of the preemptions and stalls after one step, up to and including another.
func (l *layout) departures(previous, next int) {
	var stall time.Duration
	var held []int
	for i := previous + 1; i <= next; i++ {
		stall += time.Duration(l.steps[i].Stall)
		if l.steps[i].Preempts && i > 0 {
			held = append(held, l.steps[i-1].Goroutine)
		}
	}
	switch {
	case len(held) > 1 && l.steps[next].Omitted > l.steps[max(previous, 0)].Omitted:
		l.aside("~ at least %s ~", Count(len(held), "preemption"))
	case len(held) > 1:
		l.aside("~ %s ~", Count(len(held), "preemption"))
	case len(held) == 1 && l.previous >= 0 && held[0] == l.steps[l.previous].Goroutine:
		l.aside("~ preempted ~")
	case len(held) == 1:
		l.aside("~ %s preempted ~", l.names[held[0]])
	}
	if stall > 0 {
		l.aside("~ stall: %v passes ~", roughly(stall))
	}
}

func (l *layout) gap(previous, next int) {
	skipped, passed := l.trace.Number(next)-1, time.Duration(l.steps[next].Time)
	if previous >= 0 {
		skipped -= l.trace.Number(previous)
		passed -= time.Duration(l.steps[previous].Time)
	}
	switch {
	case skipped < longGap:
	case passed >= time.Millisecond:
		l.aside("... %s in %v", Count(skipped, "step"), model.ThreeDigits(passed))
	default:
		l.aside("... %s", Count(skipped, "step"))
	}
}

// mutexWaits adds the culprits that wait for a mutex. Such a wait is no step of the run.
func (l *layout) mutexWaits() {
	added := 0
	for _, p := range l.finding.Parties {
		waits := p.Role == finding.Waits && (p.Op == abi.OpLock || p.Op == abi.OpOnce)
		matters := !p.Bystander || !l.crowded && !l.isSibling(p.ID)
		if at := p.Stack.Line(); waits && matters && at.Origin >= model.Dependency && added < mostFrames {
			l.rows = append(l.rows, []string{"", l.name(p), Location(at), l.text(at), "blocks"})
			added++
		}
	}
}

func (l *layout) remarks(step model.Step, at model.Frame) string {
	var remarks []string
	switch {
	case step.Timer > 0:
		remarks = append(remarks, l.timer(step, at))
	case step.Op == abi.OpResume || step.Op == abi.OpSleep:
		remarks = append(remarks, "wakes")
	case step.Op == abi.OpRead || step.Op == abi.OpWrite:
		remarks = append(remarks, model.OpName(step.Op)+"s")
	case isAtomic(step.Op) && l.mixed[at]:
		remarks = append(remarks, model.OpName(step.Op))
	}
	if timer := l.introduce(step); timer != "" {
		remarks = append(remarks, "run by "+timer)
	}
	if within := l.enters(step, at); within != "" {
		remarks = append(remarks, within)
	}
	if step.Note != "" {
		remarks = append(remarks, step.Note)
	}
	if step.Blocks && step.Op != abi.OpLog { // after t.Fatal it is a deferred call that blocks
		remarks = append(remarks, "blocks")
	}
	return strings.Join(remarks, "; ")
}

// introduce names the timer whose callback a goroutine is, on its first row, unless that is its start.
func (l *layout) introduce(step model.Step) string {
	met := l.met[step.Goroutine]
	l.met[step.Goroutine] = true
	if met || step.Op == abi.OpStart {
		return ""
	}
	start := l.steps[slices.IndexFunc(l.steps, func(first model.Step) bool { return first.Goroutine == step.Goroutine })]
	if start.Op != abi.OpStart || start.Timer == 0 {
		return ""
	}
	return l.trace.Timers[start.Timer-1].String()
}

func (l *layout) timer(step model.Step, at model.Frame) string {
	timer := l.trace.Timers[step.Timer-1]
	set := l.trace.Stacks[timer.Stack].Line()
	if set == at || set.File == "" {
		return timer.String() + " fires"
	}
	return fmt.Sprintf("%s fires (%s)", timer, Location(set))
}

// enters names the dependency's function that a step is in, and the user's call that led there, unless
// the goroutine's row before has said so.
func (l *layout) enters(step model.Step, at model.Frame) string {
	said := l.within[step.Goroutine]
	delete(l.within, step.Goroutine)
	if at.Origin != model.Dependency || step.Op == abi.OpStart {
		return ""
	}
	now := [2]string{"in " + bareName(model.Enclosing(at.Func))}
	if caller := l.trace.Stacks[step.Stack].Site(); caller.Origin == model.User {
		now[1] = "from " + Location(caller)
	}
	l.within[step.Goroutine] = now
	var news []string
	for i, part := range now {
		if part != said[i] && part != "" {
			news = append(news, part)
		}
	}
	return strings.Join(news, ", ")
}

// line returns the line at which a step happens. That of a log is where package testing would put it.
func (x *explainer) line(step model.Step) model.Frame {
	switch step.Op {
	case abi.OpStart:
		return x.trace.Stacks[x.trace.Goroutines[step.Goroutine].Spawn].Line()
	case abi.OpLog:
		return x.trace.Stacks[step.Stack].Site()
	}
	return x.trace.Stacks[step.Stack].Line()
}

// action says what a step does at a line of its stack.
func (x *explainer) action(step model.Step, at model.Frame) string {
	if step.Op == abi.OpStart {
		return "starts"
	}
	if taken := x.CaseTaken(x.trace, step); taken != "" && at == x.line(step) {
		return "select { " + taken
	}
	stack := x.trace.Stacks[step.Stack]
	if depth := slices.Index(stack, at); depth > 0 && x.text(at) == "}" {
		return "} runs the deferred " + bareName(stack[depth-1].Func)
	}
	return cmp.Or(x.text(at), model.OpName(step.Op))
}

// place is Location, but empty for a step with no line.
func place(at model.Frame) string {
	if at.File == "" {
		return ""
	}
	return Location(at)
}

func isAtomic(op abi.Op) bool { return abi.OpLoad <= op && op <= abi.OpCompareAndSwap }
