package finding

// Where a finding is, more exactly than its key says.
//
// The places of a finding are the lines that every run which shows it agrees on, and that differ for
// another bug. So they leave out whatever is chance: the line at which a spinning goroutine was stopped,
// or what the program's idle workers happened to wait for while the test hung.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Places returns those lines. Their order is the same in every run of one build.
func (f *Finding) Places() []model.Frame {
	var places []model.Frame
	switch {
	case len(f.Parties) == 0, f.Kind == Livelock, f.IsInvariant():
	case f.Kind == Assertion:
		places = callers(f.Parties[0].Stack)
	case f.Kind == Leak && f.Line != 0:
		places = []model.Frame{f.Parties[0].Spawn.Site()}
	case f.Kind == Panic:
		stack := f.Parties[0].Stack
		places = []model.Frame{stack.Site()}
		if i := slices.IndexFunc(stack, func(frame model.Frame) bool { return frame.Origin >= model.Dependency }); i >= 0 {
			places = append(places, stack[i])
		}
	default:
		for _, p := range f.culprits() {
			places = append(places, p.Stack.Site())
		}
	}
	slices.SortFunc(places, func(a, b model.Frame) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	return slices.Compact(places)
}

// InvariantPrefix begins the one entry of Functions when an invariant does not hold. Its name follows.
const InvariantPrefix = "invariant "

// IsInvariant reports whether an invariant did not hold. Any step may be the one to show that.
func (f *Finding) IsInvariant() bool {
	return len(f.Functions) == 1 && strings.HasPrefix(f.Functions[0], InvariantPrefix)
}

// callers returns the user's frames from a failed check up to the test's own code, and all of those.
func callers(stack model.Stack) []model.Frame {
	var frames []model.Frame
	reachedTest := false
	for _, frame := range stack {
		if InTest(frame) || frame.Origin == model.User && !reachedTest {
			frames = append(frames, frame)
		}
		reachedTest = reachedTest || InTest(frame)
	}
	if len(frames) == 0 {
		return []model.Frame{stack.Site()}
	}
	return frames
}

// InTest reports whether a frame is in one of the user's test files.
func InTest(f model.Frame) bool {
	return f.Origin == model.User && strings.HasSuffix(f.File, "_test.go")
}

// culprits leaves out bystanders. Where no lock is to blame for a deadlock, everybody who waits is
// listed, and only those who run the test's own code count.
func (f *Finding) culprits() []Party {
	culprits := slices.DeleteFunc(slices.Clone(f.Parties), func(p Party) bool { return p.Bystander })
	if f.Kind != Deadlock || slices.ContainsFunc(f.Parties, func(p Party) bool { return p.Lock > 0 }) {
		return culprits
	}
	tests := slices.DeleteFunc(slices.Clone(culprits), func(p Party) bool { return !slices.ContainsFunc(p.Stack, InTest) })
	if len(tests) == 0 {
		return culprits
	}
	return tests
}

// Test returns the full name of the test or subtest that f fails. It is empty if f is the doing of the
// run as a whole, as a leak or a race is: which subtest shows one first is chance.
func (f *Finding) Test() string {
	if f.IsInvariant() || !slices.Contains([]Kind{Assertion, Panic, Deadlock, Livelock}, f.Kind) {
		return ""
	}
	name := ""
	for _, p := range f.culprits() {
		name = max(name, p.Test) // a subtest sorts after its parent, which only waits for it
	}
	return name
}

// Same reports whether two findings of one build are the same, whatever their severity. Two checks in
// one function are not, and neither are those of two subtests.
func (f *Finding) Same(other *Finding) bool {
	return f.Key() == other.Key() && f.Test() == other.Test() && slices.Equal(f.Places(), other.Places())
}
