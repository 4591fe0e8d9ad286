package methods

// Where a wrong result comes from.
//
// Calls that each act at once cannot give one. So some call has a gap: it uses an object, other calls get in
// between, and it goes on to use an object that they have used too. The bug is in the innermost function that
// spans the gap, and goes by the statement there that comes too late. Who gets in between is chance.
//
//	func (m *Map) Add(key, value int) {
//		if !m.has(key) {
//			m.put(key, value) // the gap is before this, whether an Add or a Set falls into it
//		}
//	}
//
// Sound calls have gaps too, as one that retries does. But shrinking closes those that a failure does not need.

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// gapsIn returns the statement of each gap in a run. Those in which the call could have gone on come first,
// since a call that waits is meant to let others in.
func gapsIn(t *model.Trace) []model.Frame {
	var preempted, waited []model.Frame
	for _, steps := range callsIn(t) {
		for n := 1; n < len(steps); n++ {
			statement, found := gapBetween(t, steps[:n], steps[n:])
			switch {
			case !found:
			case t.Steps[steps[n-1]].Blocks:
				waited = append(waited, statement)
			default:
				preempted = append(preempted, statement)
			}
		}
	}
	return slices.Concat(preempted, waited)
}

// gapBetween looks at what other calls did between the earlier and the later steps of a call.
func gapBetween(t *model.Trace, earlier, later []int) (statement model.Frame, found bool) {
	// A step that blocks has achieved nothing, and the type's own goroutines meet every call that they serve.
	between := slices.DeleteFunc(slices.Clone(t.Steps[earlier[len(earlier)-1]+1:later[0]]), func(s model.Step) bool {
		return s.Blocks || !makesCalls(t.Goroutines[s.Goroutine])
	})
	met := func(steps []int) []int {
		return slices.DeleteFunc(slices.Clone(steps), func(i int) bool {
			return !slices.ContainsFunc(between, func(other model.Step) bool { return other.Conflicts(&t.Steps[i]) })
		})
	}
	opening, closing, found := ends(t, met(earlier), met(later))
	if !found {
		return model.Frame{}, false
	}
	before, after := ownFrames(t, opening), ownFrames(t, closing)
	depth := 0
	for depth+1 < min(len(before), len(after)) && before[depth] == after[depth] && before[depth+1].Func == after[depth+1].Func {
		depth++
	}
	return after[depth], true
}

// ends picks a gap's two steps. A pair on one object comes first, or a counter of calls that happens to lie
// within the gap would split it in two.
func ends(t *model.Trace, earlier, later []int) (opening, closing int, found bool) {
	for _, closing := range later {
		for _, opening := range earlier {
			if slices.Equal(t.Steps[opening].Objects(), t.Steps[closing].Objects()) {
				return opening, closing, true
			}
		}
	}
	if len(earlier) == 0 || len(later) == 0 {
		return 0, 0, false
	}
	return earlier[0], later[0], true
}

// callsIn returns the indexes of the steps of each concurrent call. Between two calls of a goroutine lies a
// step of the harness.
func callsIn(t *model.Trace) (calls [][]int) {
	underWay := map[int]int{}
	for i, step := range t.Steps {
		call, begun := underWay[step.Goroutine]
		switch {
		case !makesCalls(t.Goroutines[step.Goroutine]):
		case len(ownFrames(t, i)) == 0:
			delete(underWay, step.Goroutine)
		case begun:
			calls[call] = append(calls[call], i)
		default:
			underWay[step.Goroutine] = len(calls)
			calls = append(calls, []int{i})
		}
	}
	return calls
}

func makesCalls(g model.Goroutine) bool {
	return slices.ContainsFunc([]lane{firstGoroutine, firstGoroutine + 1, lastGoroutine}, func(l lane) bool { return g.Name == l.String() })
}

// ownFrames returns a step's frames in the user's code and its dependencies, the outermost first.
func ownFrames(t *model.Trace, step int) []model.Frame {
	frames := slices.DeleteFunc(slices.Clone(t.Stacks[t.Steps[step].Stack]), func(f model.Frame) bool { return f.Origin < model.Dependency })
	slices.Reverse(frames)
	return frames
}
