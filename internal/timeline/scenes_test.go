package timeline

// Pages with traces of the shape that the engine gives them.

import (
	"fmt"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// scene builds a page. Each line of code that it is given becomes a line of one file.
type scene struct {
	Page
	code []string
}

func newScene(goroutines ...model.Goroutine) *scene {
	s := &scene{Page: Page{Title: "TestScene: assertion", Trace: model.Trace{Goroutines: goroutines, Stacks: []model.Stack{nil}}}}
	s.Source = func(string) []string { return s.code }
	return s
}

func (s *scene) stack(frames ...model.Frame) int {
	s.Trace.Stacks = append(s.Trace.Stacks, frames)
	return len(s.Trace.Stacks) - 1
}

func (s *scene) at(code string) int {
	s.code = append(s.code, code)
	return s.stack(model.Frame{Func: "run", File: "scene.go", Line: len(s.code), Origin: model.User})
}

// step adds one that nothing has woken, and returns its index.
func (s *scene) step(step model.Step) int { return s.woken(none, step) }

func (s *scene) woken(cause int, step model.Step) int {
	step.Cause = cause
	s.Trace.Steps = append(s.Trace.Steps, step)
	s.Failing = len(s.Trace.Steps) - 1
	return s.Failing
}

// handoverPage has a wait for a mutex that ends, a goroutine that runs before its parent's step "go", a timer's
// callback, a select, and a cleanup by package testing.
func handoverPage() Page {
	const test, holder, waiter, callback = 0, 1, 2, 3
	const mu = 1
	s := newScene(model.Goroutine{Name: "test"}, model.Goroutine{Name: "holder"}, model.Goroutine{Name: "waiter"}, model.Goroutine{Name: "expire"})
	started := s.step(model.Step{Goroutine: test, Op: abi.OpStart})
	statement := s.step(model.Step{Goroutine: test, Op: abi.OpSpawned, Stack: s.at("go hold()")})
	s.woken(started, model.Step{Goroutine: holder, Op: abi.OpStart, Preempts: true})
	lock := s.step(model.Step{Goroutine: holder, Op: abi.OpLock, Object: mu, Stack: s.at("mu.Lock()")})
	s.woken(statement, model.Step{Goroutine: waiter, Op: abi.OpStart, Preempts: true})
	s.step(model.Step{Goroutine: test, Op: abi.OpSpawned, Stack: s.at("go wait()")})
	timer := model.Timer{Stack: s.at("time.AfterFunc(ttl, expire)"), Length: int64(10 * time.Millisecond)}
	timer.Set = s.step(model.Step{Goroutine: test, Op: abi.OpSetTimer, Stack: timer.Stack})
	unlock := s.step(model.Step{Goroutine: holder, Op: abi.OpUnlock, Object: mu, Stack: s.at("mu.Unlock()"), Ends: true})
	relock := s.step(model.Step{Goroutine: waiter, Op: abi.OpLock, Object: mu, Stack: s.at("mu.Lock()"), Ends: true})
	s.step(model.Step{Goroutine: callback, Op: abi.OpStart, Timer: 1, Time: timer.Length, Ends: true})
	s.Cases = map[int]string{s.step(model.Step{Goroutine: test, Op: abi.OpSelect, Stack: s.at("select {"), Time: timer.Length}): "case <-done:"}
	cleanup := model.Frame{Func: "(*common).runCleanup", File: "testing/testing.go", Line: 9, Origin: model.Standard, Plumbing: true}
	cancel := model.Frame{Func: "(*cancelCtx).cancel", File: "context/context.go", Line: 7, Origin: model.Standard}
	s.step(model.Step{Goroutine: test, Op: abi.OpLock, Object: 2, Stack: s.stack(cancel, cleanup), Time: timer.Length})
	s.Trace.Timers = []model.Timer{timer}
	s.Trace.Holds = []model.Hold{{Goroutine: holder, Object: mu, From: lock, To: unlock}, {Goroutine: waiter, Object: mu, From: relock, To: none}}
	return s.Page
}

// crowdPage has two culprits, with 30 goroutines between their lanes. They take steps 1, 92 and 93.
func crowdPage() Page {
	const crowd, turns = 30, 3
	s := newScene(model.Goroutine{Name: "reload"})
	first := s.step(model.Step{Op: abi.OpLock, Object: 1, Stack: s.at("m.sourceMu.Lock()")})
	work := s.at("m.hits.Add(1)")
	for n := 1; n <= crowd; n++ {
		s.Trace.Goroutines = append(s.Trace.Goroutines, model.Goroutine{Name: fmt.Sprintf("handleRequestsOfClient@51#%d", n)})
		for turn := range turns {
			s.step(model.Step{Goroutine: n, Op: abi.OpAdd, Object: 2, Stack: work, Preempts: n == 1 && turn == 0, Ends: turn == turns-1})
		}
	}
	s.Trace.Goroutines = append(s.Trace.Goroutines, model.Goroutine{Name: "cleanup"})
	second := s.step(model.Step{Goroutine: crowd + 1, Op: abi.OpLock, Object: 3, Stack: s.at("m.targetsMu.Lock()")})
	last := s.step(model.Step{Goroutine: crowd + 1, Op: abi.OpReadLock, Object: 1, Stack: s.at("m.sourceMu.RLock()"), Blocks: true})
	s.Trace.Holds = []model.Hold{{Object: 1, From: first, To: none}, {Goroutine: crowd + 1, Object: 3, From: second, To: none}}
	s.Past = make([]bool, last+1)
	s.Past[first], s.Past[second], s.Past[last] = true, true, true
	s.Culprits, s.Trace.Diagnosis = []int{0, crowd + 1}, model.Diagnosis{First: first + 1, Second: second + 1, Confirmed: true}
	s.Summary = []string{"goroutines wait for locks in a cycle", "reload   holds m.sourceMu (manager.go:19), waits for m.targetsMu (manager.go:22), held by cleanup"}
	s.Command = "racerepro replay testdata/racerepro/TestReload/deadlock-1786f0.json"
	return s.Page
}

// clusterPage has two hosts whose goroutines start in turn, a message, a partition and an outage.
func clusterPage() Page {
	const test, serve, client, flush, again = 0, 1, 2, 3, 4
	s := newScene(model.Goroutine{Name: "test"}, model.Goroutine{Name: "db/serve", Host: "db"}, model.Goroutine{Name: "app/ask", Host: "app"},
		model.Goroutine{Name: "db/flush", Host: "db"}, model.Goroutine{Name: "db/recover", Host: "db"})
	befall := func(kind model.FaultKind, what string, hosts ...string) {
		s.Trace.Faults = append(s.Trace.Faults, model.Fault{Step: len(s.Trace.Steps) - 1, Kind: kind, What: what, Hosts: hosts})
	}
	s.step(model.Step{Goroutine: test, Op: abi.OpStart})
	s.step(model.Step{Goroutine: serve, Op: abi.OpNet, Stack: s.at("conn.Read(request)"), Blocks: true})
	sent := s.step(model.Step{Goroutine: client, Op: abi.OpNet, Stack: s.at("conn.Write(request)")})
	received := s.woken(sent, model.Step{Goroutine: serve, Op: abi.OpResume, Stack: s.at("conn.Read(request)")})
	befall(model.FaultCut, "partition of db", "db")
	s.step(model.Step{Goroutine: flush, Op: abi.OpSyscall, Stack: s.at("os.Rename(next, log)")})
	befall(model.FaultHeal, "the partition of db heals", "db")
	s.step(model.Step{Goroutine: client, Op: abi.OpYield, Stack: s.at("retry()")})
	befall(model.FaultDown, "power cut on db after Rename (scene.go:4); lost: the last 512 bytes of log", "db")
	s.step(model.Step{Goroutine: client, Op: abi.OpYield, Stack: s.at("retry()")})
	befall(model.FaultUp, "db restarts", "db")
	s.step(model.Step{Goroutine: again, Op: abi.OpLog, Stack: s.at(`t.Error("the log is torn")`)})
	s.Trace.Messages = []model.Message{{Sent: sent, Received: received, Text: "12 bytes"}}
	return s.Page
}
