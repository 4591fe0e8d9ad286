package testing

import (
	"context"
	"flag"
	rrabi "internal/racerepro/abi"
	"internal/racerepro/engine"
	"internal/racerepro/wire"
	"internal/racerepro/worker"
	"io"
	"reflect"
	"runtime"
	"slices"
	"strings"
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

// rrParallel is how many subtests run at once. Unless -parallel is given it is fixed, so that a recording replays anywhere.
var rrParallel = 16

// rrSelect keeps only the tests that this worker is for. It may instead list them all, or explore those.
func (m *M) rrSelect() {
	setup := worker.Setup()
	if setup == nil || setup.Whole {
		return
	}
	rrLogInputs()
	engine.API.Unobserved(func() {
		flag.Visit(func(f *flag.Flag) {
			if f.Name == "test.parallel" {
				rrParallel = *parallel
			}
		})
	})
	match := newMatcher(m.deps.MatchString, *match, "-test.run", *skip)
	var tests, others []string
	note := func(list *[]string, name, id string) {
		if _, matches, _ := match.fullName(nil, name); matches {
			*list = append(*list, id)
		}
	}
	ids := rrIdentify(m.tests, func(i int) uintptr { return reflect.ValueOf(m.tests[i].F).Pointer() })
	examples, exampleIDs := rrAsTests(m.examples)
	all, ids := slices.Concat(m.tests, examples), append(ids, exampleIDs...)
	for i, test := range all {
		note(&tests, test.Name, ids[i])
	}
	for _, target := range m.fuzzTargets {
		note(&others, target.Name, target.Name)
	}
	worker.List(tests, others)
	m.fuzzTargets = slices.DeleteFunc(m.fuzzTargets, func(f InternalFuzzTarget) bool { return f.Name != setup.Test })
	m.examples = nil
	if setup.Call.N > 0 { // the test serves when it gets to that call of package sched
		m.tests = slices.DeleteFunc(all, func(t InternalTest) bool { return t.Name != setup.Test })
		return
	}
	pick := func(wanted ...string) (picked []InternalTest) {
		for _, id := range wanted {
			if i := slices.Index(ids, id); i >= 0 {
				picked = append(picked, all[i])
			}
		}
		return picked
	}
	explored := pick(setup.Tests...)
	if len(setup.Tests) == 0 {
		explored = pick(setup.Test)
	}
	m.tests = nil
	if len(explored) > 0 {
		m.rrExplore(match, pick(setup.After...), explored)
	}
}

// rrIdentify returns the tests' names, with wire.External where two have the same. entry gives each one's function.
func rrIdentify(tests []InternalTest, entry func(i int) uintptr) []string {
	ids := make([]string, len(tests))
	byName := make([]int, len(tests))
	for i, test := range tests {
		ids[i], byName[i] = test.Name, i
	}
	slices.SortFunc(byName, func(a, b int) int { return strings.Compare(ids[a], ids[b]) })
	// Under -shuffle their order says nothing, but the external package has the longer path.
	length := func(i int) int { return len(runtime.FuncForPC(entry(i)).Name()) }
	for i := 1; i < len(byName); i++ {
		internal, external := byName[i-1], byName[i]
		if tests[internal].Name != tests[external].Name {
			continue
		}
		if length(internal) > length(external) {
			external = internal
		}
		ids[external] += wire.External
	}
	return ids
}

// rrExplore serves runs of the explored tests, at once or when the earlier ones have had their turn.
func (m *M) rrExplore(match *matcher, earlier, explored []InternalTest) {
	outer := &T{tstate: &testState{match: match}}
	outer.modulePath, outer.importPath = m.deps.ModulePath(), m.deps.ImportPath()
	// At level 0, subtests are named like top-level tests.
	tests, examples := rrSplit(explored)
	test := func(root *T) {
		rrAfterTests(&root.common, root, examples)
		for _, test := range tests {
			root.Run(test.Name, test.F)
		}
		engine.TestsPaused(len(root.sub))
	}
	if len(explored) == 1 {
		outer.name, outer.level, test = explored[0].Name, 1, explored[0].F
	}
	serve := func(*T) {
		if !rrServed { // -count, or a TestMain that calls Run again
			rrServed = true
			outer.rrServe(func([]byte) func(*T) { return test })
		}
	}
	if len(earlier) == 0 {
		serve(nil)
		return
	}
	// Serving as the next test leaves the parallel ones among them paused, as go test would.
	next := InternalTest{Name: explored[0].Name, F: serve}
	earlier, last := rrSplit(earlier)
	if len(tests) == 0 {
		last = append(last, next)
		next.F = func(t *T) { rrAfterTests(t.parent, new(T), last) }
	}
	m.tests = append(earlier, next)
}

var rrServed bool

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
	if c.parent != nil {
		engine.TestFailing(c.name)
		return
	}
	engine.TestFailed(c.w == io.Discard || c == rrCallersRoot)
}

// rrCallersRoot is the root of the test that has called package sched. A body may fail that test's T in place of
// its own, as one does that uses a testify suite.
var rrCallersRoot *common

// RacereproAPI gives package sched the operations of a run.
func (*T) RacereproAPI() rrabi.API { return engine.API }

// RacereproServe is the nth call of sched.Explore or sched.Find in t. It returns one of the roles
// of package wire, with the result of an earlier search where the role has one.
func (t *T) RacereproServe(n int, body func(t *T, input []byte)) (role, earlier string) {
	role, earlier, serve := worker.Role(t.name, n)
	if serve {
		for c := &t.common; c != nil; c = c.parent {
			rrCallersRoot = c
		}
		t.rrServe(func(input []byte) func(*T) { return func(t *T) { body(t, input) } })
	}
	return role, earlier
}
