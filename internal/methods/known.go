package methods

// Telling one failure from another, so that a known one hides no other.
//
// A panic or a hang has lines of its own, from which it gets its id. A wrong result has none, so it goes by
// the methods that run concurrently in its fewest calls. While "GetOrSet" is known, a scenario with GetOrSet
// and Del that fails is still shrunk. It is dropped once only GetOrSet is left, and reported if it needs Del.

import (
	"slices"
	"strings"
)

// culprits names the methods that run concurrently, or the last of a sequence.
func (s scenario) culprits() string {
	if s.sequential() {
		return strings.Join(methodsOf(s.calls[max(len(s.calls)-1, 0):]), "")
	}
	return strings.Join(methodsOf(s.concurrentCalls()), ", ")
}

func (s scenario) concurrentCalls() []call {
	return slices.DeleteFunc(slices.Clone(s.calls), func(c call) bool { return !c.lane.together() })
}

// methodsOf returns the names in order, each once.
func methodsOf(calls []call) (names []string) {
	for _, c := range calls {
		names = append(names, c.method)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// likeness is equal for failures that are taken for the same, without a search to see their ids.
type likeness struct {
	culprits, panic string
	hangs           bool
	// methods is all that are called. It stands in for the lines of a panic or a hang.
	methods string
}

// likeness is zero for what the engine saw by itself, since that has its id already.
func (f *failure) likeness() likeness {
	if f.charge == nil {
		return likeness{}
	}
	l := likeness{culprits: f.culprits(), panic: f.charge.panic, hangs: f.deadlocks()}
	if l.panic != "" || l.hangs {
		l.methods = strings.Join(methodsOf(f.calls), " ")
	}
	return l
}

func (l *leader) isKnown(f *failure) bool {
	return f.charge != nil && slices.Contains(l.known, f.likeness())
}
