package report

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// sample builds a run whose frames refer to real files.
type sample struct {
	model.Witness
	user, library string
}

func newSample(t *testing.T) *sample {
	t.Helper()
	s := &sample{user: filepath.Join(t.TempDir(), "a_test.go"), library: filepath.Join(t.TempDir(), "cache.go")}
	require.NoError(t, os.WriteFile(s.user, []byte("package a\nfunc Test() {\ngo work()\ncache.Get()\nt.Fatal()\nt.Run()\nother.Lock()\n}"), 0o600))
	require.NoError(t, os.WriteFile(s.library, []byte("package c\nfunc Get() {\nc.n.Store(c.n.Load() + 1)\nf.Sync()\nselect {\ncase <-a:\ncase <-b:\n}\n}"), 0o600))
	s.Trace = model.Trace{Stacks: []model.Stack{nil}, Goroutines: []model.Goroutine{{Path: "test"}}}
	return s
}

func (s *sample) inTest(line int) model.Frame {
	return model.Frame{Func: "Test", File: s.user, Line: line, Origin: model.User}
}

func (s *sample) inLibrary(line int) model.Frame {
	return model.Frame{Func: "(*Cache).Get", File: s.library, Line: line, Origin: model.Dependency}
}

func (s *sample) stack(frames ...model.Frame) int {
	s.Trace.Stacks = append(s.Trace.Stacks, frames)
	return len(s.Trace.Stacks) - 1
}

func (s *sample) start(g model.Goroutine) int {
	s.Trace.Goroutines = append(s.Trace.Goroutines, g)
	return len(s.Trace.Goroutines) - 1
}

func (s *sample) step(steps ...model.Step) {
	for _, step := range steps {
		step.Cause = -1
		s.Trace.Steps = append(s.Trace.Steps, step)
	}
}

// fail ends the run with a failed assertion, and returns the report with its columns one space apart.
func (s *sample) fail(g int, message string) string {
	at := s.stack(s.inTest(5))
	s.step(model.Step{Goroutine: g, Op: abi.OpLog, Stack: at, Omitted: s.Trace.Steps[len(s.Trace.Steps)-1].Omitted})
	f := &finding.Finding{
		Kind: finding.Assertion, Message: message, Step: s.Trace.Number(len(s.Trace.Steps) - 1),
		Parties: []finding.Party{{ID: g, Stack: s.Trace.Stacks[at]}},
	}
	lines := Explain(f, &s.Witness, NewSources()).Lines()
	for i, line := range lines {
		lines[i] = strings.Join(strings.Fields(line), " ")
	}
	return strings.Join(lines, "\n")
}

func TestReportLeadsWithTheDecidingPairAtTheDependencysLine(t *testing.T) {
	s := newSample(t)
	a, b := s.start(model.Goroutine{Path: "test.1", Name: "a"}), s.start(model.Goroutine{Path: "test.2", Name: "b"})
	at := s.stack(s.inLibrary(3), s.inTest(4))
	const earlier = 1_000_000
	s.step(
		model.Step{Goroutine: a, Op: abi.OpLoad, Object: 1, Stack: at, Omitted: earlier},
		model.Step{Goroutine: b, Op: abi.OpStore, Object: 1, Stack: at, Omitted: earlier, Preempts: true},
		model.Step{Goroutine: a, Op: abi.OpStore, Object: 1, Stack: at, Omitted: earlier},
	)
	s.Trace.Diagnosis = model.Diagnosis{First: earlier + 2, Second: earlier + 3, Confirmed: true}
	assert.Equal(t, `lost
this order decides it; a run with the two swapped passes:
first b cache.go:3 c.n.Store(c.n.Load() + 1) atomic.Store, step 1000002, from a_test.go:4
then a cache.go:3 c.n.Store(c.n.Load() + 1) atomic.Store, step 1000003, from a_test.go:4
test at t.Fatal() (a_test.go:5)

... 1,000,000 steps
1000001 a cache.go:3 c.n.Store(c.n.Load() + 1) atomic.Load; in Get, from a_test.go:4
~ preempted ~
1000002 b cache.go:3 c.n.Store(c.n.Load() + 1) atomic.Store; in Get, from a_test.go:4
1000003 a cache.go:3 c.n.Store(c.n.Load() + 1) atomic.Store
1000004 test a_test.go:5 t.Fatal()`, s.fail(0, "lost"))
}

func TestReportClaimsNoMoreThanItKnows(t *testing.T) {
	s := newSample(t)
	held := s.start(model.Goroutine{Path: "test.1", Name: "held", Next: model.Operation{Op: abi.OpLock, Stack: s.stack(s.inTest(7))}})
	s.step(model.Step{Op: abi.OpLoad, Stack: s.stack(s.inTest(4))})
	s.Trace.Diagnosis = model.Diagnosis{First: 1, Held: held, CutShort: true}
	text := s.fail(0, "lost")
	assert.NotContains(t, text, "passes")
	assert.Contains(t, text, "no run has confirmed that")
	assert.Contains(t, text, "then held a_test.go:7 other.Lock() Lock, yet to run")
	assert.Contains(t, text, "shrinking was cut short")
}

func TestReportNamesTheCaseThatASelectWokeFor(t *testing.T) {
	s := newSample(t)
	at := s.stack(s.inLibrary(5), s.inTest(4))
	s.Trace.Timers = []model.Timer{{Set: -1, Stack: s.stack(s.inTest(3)), Length: 5e6}}
	s.step(model.Step{Op: abi.OpSelect, Stack: at, Blocks: true}, model.Step{Op: abi.OpResume, Stack: at, Case: -2, Timer: 1, Stall: 5e6})
	assert.Contains(t, s.fail(0, "late"), "2 test cache.go:5 select { case <-b: a timer of 5ms fires (a_test.go:3)")
}

func TestReportSaysThatAGoroutineIsATimersCallback(t *testing.T) {
	s := newSample(t)
	expire := s.start(model.Goroutine{Path: "test.1", Name: "expire"})
	s.Trace.Timers = []model.Timer{{Set: -1, Length: 99_999_000}}
	s.step(model.Step{Goroutine: expire, Op: abi.OpStart, Timer: 1}, model.Step{Goroutine: expire, Op: abi.OpLock, Stack: s.stack(s.inTest(7))})
	assert.Contains(t, s.fail(0, "gone"), "2 expire a_test.go:7 other.Lock() run by a timer of 100ms")
}

func TestReportListsTheCasesThatASelectWaitsFor(t *testing.T) {
	s := newSample(t)
	f := &finding.Finding{Kind: finding.Deadlock, Parties: []finding.Party{{Role: finding.Waits, Stack: model.Stack{s.inLibrary(5)}}}}
	assert.Contains(t, Explain(f, &s.Witness, NewSources()).Head, "test  waits at select { case <-a: case <-b: } (cache.go:5)")
}

func TestReportNamesTheDeferredCallAtAClosingBrace(t *testing.T) {
	s := newSample(t)
	s.step(model.Step{Op: abi.OpTimer, Stack: s.stack(model.Frame{Func: "(*Ticker).Stop", Origin: model.Standard, Plumbing: true}, s.inTest(8))})
	assert.Contains(t, s.fail(0, "wrong"), "1 test a_test.go:8 } runs the deferred Stop")
}

func TestALibrarysGoroutineIsNamedAfterWhatItsGoStatementCalls(t *testing.T) {
	in := func(function string, line int) model.Frame {
		return model.Frame{Func: function, File: "transport.go", Line: line, Origin: model.Standard}
	}
	assert.Equal(t, "writeLoop", functionName(model.Stack{in("(*conn).writeLoop", 9), in("dial.func", 5)}, model.Stack{in("dial", 5)}, true))
}

func TestALeakInsideTheStandardLibraryGoesBackToTheUsersLine(t *testing.T) {
	s := newSample(t)
	standard := model.Frame{Func: "serve", File: s.library, Line: 4, Origin: model.Standard}
	poll := model.Frame{Func: "wait", File: "fd_poll_runtime.go", Line: 80, Origin: model.Standard, Plumbing: true}
	spawn := model.Frame{Func: "accept", File: s.library, Line: 3, Origin: model.Standard}
	parent := s.start(model.Goroutine{Path: "test.1", Name: "accept", Spawn: s.stack(standard, s.inTest(4))})
	leaked := s.start(model.Goroutine{Path: "test.1.1", Spawn: s.stack(spawn)})
	s.step(model.Step{Goroutine: parent, Op: abi.OpStart}, model.Step{Goroutine: leaked, Op: abi.OpNet, Stack: s.stack(poll, standard), Blocks: true})
	party := finding.Party{Role: finding.Waits, ID: leaked, Stack: model.Stack{poll, standard}, Spawn: model.Stack{spawn}}
	e := Explain(&finding.Finding{Kind: finding.Leak, Message: "left", Parties: []finding.Party{party}}, &s.Witness, NewSources())

	assert.Equal(t, s.inTest(4), e.At)
	assert.Equal(t, "left: serve at cache.go:4", e.Headline)
	assert.Contains(t, e.Head, "       goes back to cache.Get() (a_test.go:4)")
	assert.Equal(t, []string{"1  accept  a_test.go:4  starts", "2  serve   cache.go:4   f.Sync()  blocks"}, e.Story)
}

func TestReportLeavesOutAFaultThatFollowsTheFailure(t *testing.T) {
	s := newSample(t)
	s.step(model.Step{Op: abi.OpLoad, Stack: s.stack(s.inTest(4))})
	s.Trace.Faults = []model.Fault{{Step: 0, What: "early", Injected: true}, {Step: 1, What: "late", Injected: true}}
	text := s.fail(0, "wrong")
	assert.Contains(t, text, "fault: early")
	assert.NotContains(t, text, "late")
}

func TestReportNamesWhomAStallHoldsUp(t *testing.T) {
	for want, held := range map[string][]string{
		"a goroutine": nil, "b": {"test.2"}, "test and a": {"test.1", "test"}, "b and 2 others": {"test.3", "test.1", "test.2"},
	} {
		s := newSample(t)
		for n, name := range []string{"a", "b", "c"} {
			s.start(model.Goroutine{Path: fmt.Sprint("test.", n+1), Name: name})
		}
		s.step(model.Step{Op: abi.OpLoad, Stack: s.stack(s.inTest(4))})
		s.Trace.Diagnosis = model.Diagnosis{First: 1, Held: 2}
		s.Record.Stalled = 1e6
		for _, path := range held {
			s.Record.Turns = append(s.Record.Turns, model.Turn{Wait: model.Wait{After: model.Position{Place: model.Place{Goroutine: path}}, Stalls: 1}})
		}
		assert.Contains(t, s.fail(0, "late"), "needs a stall: 1ms passes while "+want+" could run")
	}
}

func TestARunThatWasNotRecordedSaysSo(t *testing.T) {
	assert.Contains(t, Explain(&finding.Finding{Kind: finding.Leak}, new(model.Witness), NewSources()).Head, "its steps were not recorded; a replay shows them, if it recurs")
	assert.Equal(t, "leak (run 7)", Title(&Finding{Kind: finding.Leak, File: "a.json", Run: 7, Fingerprint: fmt.Sprintf("%016x", 0)}))
}

func TestTitleCountsFaults(t *testing.T) {
	assert.Equal(t, "panic (run 7, 2 faults, 1 preemption)", Title(&Finding{Kind: finding.Panic, File: "a.json", Run: 7, Faults: 2, Preemptions: 1}))
	assert.Equal(t, "panic (0 preemptions)", Title(&Finding{Kind: finding.Panic, File: "a.json"}))
}

func TestReportLeavesOutSiblingSubtests(t *testing.T) {
	s := newSample(t)
	run := s.stack(model.Frame{Func: "(*T).Run", File: "/go/src/testing/testing.go", Origin: model.Standard, Plumbing: true}, s.inTest(6))
	s.start(model.Goroutine{Path: "test.1", Name: "sibling", Spawn: run})
	nephew := s.start(model.Goroutine{Path: "test.1.1", Name: "nephew"})
	failing := s.start(model.Goroutine{Path: "test.10", Name: "failing", Spawn: run})
	s.step(model.Step{Op: abi.OpLoad, Stack: s.stack(s.inTest(4))}, model.Step{Goroutine: nephew, Op: abi.OpLock, Stack: s.stack(s.inTest(7))})
	s.Trace.Logs = []model.Log{{Goroutine: nephew, Text: "nephew's log"}, {Text: "parent's log"}}
	text := s.fail(failing, "wrong")
	assert.NotContains(t, text, "nephew")
	assert.Contains(t, text, "parent's log")
	assert.Contains(t, text, "1 test a_test.go:4")
	assert.Contains(t, s.fail(0, "wrong"), "2 nephew", "a test's own subtests are no siblings")
}

func TestReportTellsOfFaultsAndHosts(t *testing.T) {
	s := newSample(t)
	serve := s.start(model.Goroutine{Path: "db#1.1", Name: "serve", Host: "db"})
	sync := model.Frame{Func: "(*File).Sync", File: "/go/src/os/file_posix.go", Line: 1, Origin: model.Standard, Plumbing: true}
	s.step(model.Step{Goroutine: serve, Op: abi.OpSyscall, Stack: s.stack(sync, s.inLibrary(4))})
	s.Trace.Faults = []model.Fault{{Kind: model.FaultDown, Hosts: []string{"db"}, What: "power cut on db", Detail: "lost: log", Injected: true}}
	for range 100 {
		s.Trace.Faults = append(s.Trace.Faults, model.Fault{Kind: model.FaultUp, What: "db restarts"})
	}
	text := s.fail(0, "gone")
	assert.Contains(t, text, "1 db/serve cache.go:4 f.Sync()")
	assert.Contains(t, text, "~ power cut on db after Sync (cache.go:4); lost: log ~")
	assert.Contains(t, text, "faults and recoveries")
	assert.True(t, strings.HasPrefix(text, "gone\nfault: power cut on db after Sync (cache.go:4); lost: log\n"), text)
}

func TestReportPutsARecoveryAfterTheStepsThatCameBeforeIt(t *testing.T) {
	s := newSample(t)
	b := s.start(model.Goroutine{Path: "b#1", Name: "b", Host: "b"})
	s.step(model.Step{Goroutine: b, Op: abi.OpLock, Stack: s.stack(s.inTest(7))})
	s.step(slices.Repeat([]model.Step{{Time: 2e9}}, 30)...)
	s.Trace.Faults = []model.Fault{
		{Kind: model.FaultPause, Hosts: []string{"b"}, What: "pause of b", Injected: true},
		{Step: 30, Kind: model.FaultUp, Hosts: []string{"b"}, What: "b resumes"},
	}
	assert.Contains(t, s.fail(0, "stale"), "~ pause of b after Lock (a_test.go:7) ~\n... 29 steps in 2s\n~ b resumes ~\n32 test")
}

func TestReportSaysEachLogOnce(t *testing.T) {
	s := newSample(t)
	s.step(model.Step{})
	s.Record.Logs = []string{"[db] retry\n", "[db] retry\n", "[db] wrong\n"}
	assert.True(t, strings.HasSuffix(s.fail(0, "wrong"), "\n\nlog: [db] retry (2 times)"))
}

func TestReportInACrowdShowsWhoWroteWhatTheAssertionRead(t *testing.T) {
	s := newSample(t)
	writer := s.start(model.Goroutine{Path: "test.1", Name: "writer"})
	s.step(model.Step{Goroutine: writer, Op: abi.OpStore, Object: 1, Stack: s.stack(s.inTest(7))})
	for n := range 2 * nearby {
		s.step(model.Step{Goroutine: s.start(model.Goroutine{Path: fmt.Sprint("test.1.", n)})})
	}
	s.step(model.Step{Op: abi.OpLoad, Object: 1, Stack: s.stack(s.inTest(4))})
	assert.Contains(t, s.fail(0, "wrong"), "1 writer a_test.go:7")
}

func TestReportOfGeneratedCallsLeavesOutTheHarness(t *testing.T) {
	s := newSample(t)
	a := s.start(model.Goroutine{Path: "test.1", Name: "A"})
	s.step(model.Step{Op: abi.OpStore, Object: 1, Stack: s.stack(s.inLibrary(4))}, model.Step{Goroutine: a, Op: abi.OpLoad, Object: 1, Stack: s.stack(s.inLibrary(3))})
	s.Trace.Diagnosis.First, s.Trace.Diagnosis.Held = 2, len(s.Trace.Goroutines)
	s.Record.Logs = []string{TableMark + "A  Get()"}
	fail := model.Frame{Func: "(*common).Fail", File: "/go/src/testing/testing.go", Line: 9, Origin: model.Standard, Plumbing: true}
	f := &finding.Finding{Kind: finding.Assertion, Message: "body.go:159: no order fits", Parties: []finding.Party{{Stack: model.Stack{fail}}}}
	e := Explain(f, &s.Witness, NewSources())
	assert.Equal(t, []string{"no order fits", "A  Get()"}, e.Head)
	assert.Len(t, e.Story, 1)
	assert.Equal(t, s.inLibrary(3), e.At)
}

func TestReportShowsTheLastTableAfterTheMessage(t *testing.T) {
	s := newSample(t)
	s.step(model.Step{})
	s.Record.Logs = []string{TableMark + "stale", "a.go:1: " + TableMark + "  Put(1)\n  Get(1)\n"}
	text := s.fail(0, "wrong")
	assert.True(t, strings.HasPrefix(text, "wrong\nPut(1)\nGet(1)\ntest at"), text)
	assert.NotContains(t, text, "log:")
}

func TestRelabelNamesGoroutinesAndKeepsATableStraight(t *testing.T) {
	message := "goroutine 1 saw it, by " + model.Label(1) + " and " + model.Label(9) + "\n" +
		"time 1-2  " + model.Label(1) + "  a.go:1  Put(\"a  b\")\ntime 3-4  test          a.go:2  Get()"
	assert.Equal(t, "goroutine 1 saw it, by put@7 and goroutine #9\ntime 1-2  put@7  a.go:1  Put(\"a  b\")\ntime 3-4  test   a.go:2  Get()",
		Relabel(message, []string{"test", "put@7"}))
}

func TestAnyReportShowsStepsAndFits(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	base := newSample(t)
	for line := range 8 {
		base.stack(base.inTest(line + 1))
		base.stack(base.inLibrary(line+1), base.inTest(4))
	}
	rapid.Check(t, func(t *rapid.T) {
		s, upTo := *base, func(n int) int { return rapid.IntRange(0, n).Draw(t, "n") }
		stack := func() int { return upTo(len(s.Trace.Stacks) - 1) }
		for id := range upTo(12) {
			s.start(model.Goroutine{Path: fmt.Sprint("test.", id), Spawn: stack()})
		}
		last := len(s.Trace.Goroutines) - 1
		for i := range 1 + upTo(150) {
			s.step(model.Step{Goroutine: upTo(last), Op: abi.Op(upTo(int(abi.OpCount) - 1)), Object: upTo(3), Stack: stack(), Preempts: i > 0 && upTo(2) == 0, Stall: int64(upTo(1))})
		}
		steps := len(s.Trace.Steps)
		for range upTo(40) {
			s.Trace.Faults = append(s.Trace.Faults, model.Fault{Step: upTo(steps - 1), What: "fault", Injected: upTo(1) == 0})
			s.Record.Logs = append(s.Record.Logs, "a log", drawMark+"x: 1", TableMark+strings.Repeat("row\n", upTo(20)))
		}
		s.Record.Stalled = int64(upTo(1))
		s.Trace.Diagnosis = model.Diagnosis{First: upTo(steps), Second: upTo(steps), CutShort: true}
		f := &finding.Finding{Kind: rapid.SampledFrom(finding.Kinds).Draw(t, "kind"), Message: strings.Repeat("line\n", upTo(30)), Step: upTo(steps)}
		for range upTo(10) {
			f.Parties = append(f.Parties, finding.Party{Role: finding.Role(upTo(int(finding.Exited))), ID: upTo(last+1) - 1, Op: abi.OpLock, Stack: s.Trace.Stacks[stack()]})
		}
		e := Explain(f, &s.Witness, NewSources())
		require.LessOrEqual(t, len(e.Lines()), reportLines)
		require.Regexp(t, `(?m)^ *\d+  `, strings.Join(e.Story, "\n"))
	})
}
