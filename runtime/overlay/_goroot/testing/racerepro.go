package testing

import (
	"context"
	rrabi "internal/racerepro/abi"
	"internal/racerepro/engine"
	"internal/racerepro/worker"
	"io"
	"slices"
	"sync/atomic"
	"time"
	_ "unsafe" // for go:linkname
)

//go:linkname rrControlled runtime.rrControlled
func rrControlled() bool

//go:linkname rrHush runtime.rrHush
func rrHush() bool

//go:linkname rrLeave runtime.rrLeave
func rrLeave()

// rrParallel is how many subtests run at once. It is fixed so that a recording replays anywhere.
const rrParallel = 16

// rrSelect keeps only the test that this worker is for. It may instead list them all, or explore that one.
func (m *M) rrSelect() {
	name, ok := worker.Test()
	if !ok {
		return
	}
	match := newMatcher(m.deps.MatchString, *match, "-test.run", *skip)
	var tests, others []string
	drop := func(list *[]string, candidate string) bool {
		if _, matches, _ := match.fullName(nil, candidate); matches {
			*list = append(*list, candidate)
		}
		return candidate != name
	}
	m.tests = slices.DeleteFunc(m.tests, func(t InternalTest) bool { return drop(&tests, t.Name) })
	m.fuzzTargets = slices.DeleteFunc(m.fuzzTargets, func(f InternalFuzzTarget) bool { return drop(&others, f.Name) })
	m.examples = slices.DeleteFunc(m.examples, func(e InternalExample) bool { return drop(&others, e.Name) })
	worker.List(tests, others)
	if len(m.tests) == 1 && worker.ExploresTest() {
		outer := &T{tstate: &testState{match: match}}
		outer.name, outer.level = name, 1
		outer.modulePath, outer.importPath = m.deps.ModulePath(), m.deps.ImportPath()
		test := m.tests[0].F
		outer.rrServe(func([]byte) func(*T) { return test })
		m.tests = nil
	}
}

// rrServe explores the test for an input. Each run gets a T like outer, under a root of its own.
func (outer *T) rrServe(test func(input []byte) func(*T)) {
	filter := outer.tstate.match
	worker.Serve(rrAtomicsHooked(), func(input []byte) {
		rrHush()
		state := newTestState(rrParallel, &matcher{
			filter: filter.filter, skip: filter.skip, matchFunc: filter.matchFunc, subNames: map[string]int32{},
		})
		state.deadline = rrDeadline()
		t := &T{tstate: state}
		t.parent = &common{w: io.Discard} // with no barrier, so that Parallel does not wait
		t.name, t.level = outer.name, outer.level
		t.modulePath, t.importPath = outer.modulePath, outer.importPath
		t.barrier, t.signal = make(chan bool), make(chan bool, 1)
		t.ctx, t.cancelCtx = context.WithCancel(context.Background())
		t.w = indenter{&t.common}
		t.setOutputWriter()
		rrLeave()
		defer func() { engine.TestReturned(t.skipped) }()
		tRunner(t, test(input))
	})
}

func rrDeadline() time.Time {
	if *timeout <= 0 {
		return time.Time{}
	}
	return time.Now().Add(*timeout)
}

// rrAtomicsHooked is false if the compiler has turned atomic operations into instructions.
func rrAtomicsHooked() bool {
	var probe int32
	atomic.AddInt32(&probe, 1)
	return rrabi.Runtime.Current().Op == rrabi.OpAdd
}

// rrFail is told of every failure on its way to the root. Tests may make other roots, with new(T) or
// RunTests, in which they expect to fail.
func (c *common) rrFail() {
	if c.parent == nil && c.w == io.Discard {
		engine.TestFailed()
	}
}

// RacereproAPI gives package sched the operations of a run.
func (*T) RacereproAPI() rrabi.API { return engine.API }

// RacereproServe is the nth call of sched.Explore or sched.Find in t. It returns one of the roles
// of package wire, with the result of an earlier search where the role has one.
func (t *T) RacereproServe(n int, body func(t *T, input []byte)) (role, earlier string) {
	role, earlier, serve := worker.Role(t.name, n)
	if serve {
		t.rrServe(func(input []byte) func(*T) { return func(t *T) { body(t, input) } })
	}
	return role, earlier
}
