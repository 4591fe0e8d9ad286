package timeline

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

var sources = map[string]string{
	"supervisor.go": `package supervisor

func (s *Supervisor) Start() {
	s.mu.Lock()
	s.worker = newWorker()
	go s.work(s.worker)
	s.mu.Unlock()
}

func (s *Supervisor) Restart() {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.worker
	close(w.jobs)
	<-w.done
	s.worker = newWorker()
}

func (s *Supervisor) work(w *worker) {
	defer close(w.done)
	for job := range w.jobs {
		result := job.Run()
		s.mu.Lock()
		s.results[job.ID] = result
		s.mu.Unlock()
	}
}`,
	"supervisor_test.go": `package supervisor

func TestRestart(t *testing.T) {
	s := New(t.Logf)
	s.Start()
	s.worker.jobs <- Job{ID: 7}
	var wg sync.WaitGroup
	wg.Go(func() {
		time.Sleep(5 * time.Millisecond)
		s.Restart()
	})
	wg.Wait()
}`,
}

func readSource(file string) []string {
	if content, known := sources[file]; known {
		return strings.Split(content, "\n")
	}
	return nil
}

// deadlockPage has 3 goroutines and 15 steps.
func deadlockPage() Page {
	const test, worker, restart = 0, 1, 2
	const mu, jobs, group, done = 1, 2, 3, 4
	const later = int64(5 * time.Millisecond)
	stacks := []model.Stack{nil}
	at := func(frames ...model.Frame) int {
		stacks = append(stacks, frames)
		return len(stacks) - 1
	}
	method := func(name string, line int) model.Frame {
		return model.Frame{Func: "(*Supervisor)." + name, File: "supervisor.go", Line: line, Origin: model.User}
	}
	inTest := func(suffix string, line int) model.Frame {
		return model.Frame{Func: "TestRestart" + suffix, File: "supervisor_test.go", Line: line, Origin: model.User}
	}
	lock := model.Frame{Func: "(*Mutex).Lock", File: "sync/mutex.go", Line: 46, Origin: model.Standard}
	goroutines := []model.Goroutine{
		{Path: "test"},
		{Path: "test.1", Name: "worker", Spawn: at(method("Start", 6), inTest("", 5))},
		{Path: "test.2", Name: "restart", Spawn: at(inTest("", 8))},
	}
	steps := []model.Step{
		{Goroutine: test, Op: abi.OpLock, Object: mu, Stack: at(lock, method("Start", 4), inTest("", 5)), Cause: -1},
		{Goroutine: test, Op: abi.OpSpawned, Stack: at(method("Start", 6), inTest("", 5)), Cause: -1},
		{Goroutine: test, Op: abi.OpUnlock, Object: mu, Stack: at(method("Start", 7), inTest("", 5)), Cause: -1},
		{Goroutine: test, Op: abi.OpSend, Object: jobs, Stack: at(inTest("", 6)), Cause: -1, Blocks: true},
		{Goroutine: worker, Op: abi.OpStart, Stack: at(method("work", 19)), Cause: 1},
		{Goroutine: worker, Op: abi.OpRecv, Object: jobs, Stack: at(method("work", 21)), Cause: -1},
		{Goroutine: test, Op: abi.OpResume, Stack: at(inTest("", 6)), Cause: 5, Preempts: true},
		{Goroutine: test, Op: abi.OpSpawned, Stack: at(inTest("", 8)), Cause: -1},
		{Goroutine: test, Op: abi.OpGroupWait, Object: group, Stack: at(inTest("", 12)), Cause: -1, Blocks: true},
		{Goroutine: restart, Op: abi.OpSleep, Stack: at(inTest(".func1", 9)), Cause: 7, Blocks: true},
		{Goroutine: restart, Op: abi.OpResume, Stack: at(inTest(".func1", 9)), Cause: -1, Time: later, Stall: later},
		{Goroutine: restart, Op: abi.OpLock, Object: mu, Stack: at(lock, method("Restart", 11), inTest(".func1", 10)), Cause: -1, Time: later},
		{Goroutine: restart, Op: abi.OpClose, Object: jobs, Stack: at(method("Restart", 14), inTest(".func1", 10)), Cause: -1, Time: later},
		{Goroutine: restart, Op: abi.OpRecv, Object: done, Stack: at(method("Restart", 15), inTest(".func1", 10)), Cause: -1, Time: later, Blocks: true},
		{Goroutine: worker, Op: abi.OpWriteLock, Object: mu, Stack: at(lock, method("work", 23)), Cause: -1, Time: later, Blocks: true},
	}
	return Page{
		Title: "TestRestart: deadlock",
		Summary: []string{
			"restart  holds s.mu (supervisor.go:11), waits for <-w.done (supervisor.go:15)",
			"worker   waits for s.mu (supervisor.go:23), held by restart",
		},
		Command: "racerepro replay testdata/racerepro/TestRestart/3f9a1c.json",
		Trace: model.Trace{
			Goroutines: goroutines,
			Stacks:     stacks,
			Steps:      steps,
			Holds:      []model.Hold{{Goroutine: test, Object: mu, From: 0, To: 2}, {Goroutine: restart, Object: mu, From: 11, To: -1}},
			Logs:       []model.Log{{Step: 5, Goroutine: worker, Text: "running job 7\n"}},
		},
		Failing: 14,
		Source:  readSource,
	}
}

// largePage has 1,000 goroutines that take 100,000 steps in turns of five.
func largePage() Page {
	const goroutines, steps, turn = 1000, 100_000, 5
	p := deadlockPage()
	p.Trace = model.Trace{Stacks: p.Trace.Stacks}
	p.Failing = 77_777
	for g := range goroutines {
		p.Trace.Goroutines = append(p.Trace.Goroutines, model.Goroutine{Path: fmt.Sprintf("test.%d", g+1), Spawn: 1})
	}
	ops := [turn]abi.Op{abi.OpResume, abi.OpLock, abi.OpSelect, abi.OpUnlock, abi.OpRecv}
	for i := range steps {
		g := i / turn % goroutines
		step := model.Step{Goroutine: g, Op: ops[i%turn], Stack: 1 + i%(len(p.Trace.Stacks)-1), Time: int64(i/50) * 1e6, Cause: -1}
		switch step.Op {
		case abi.OpResume:
			step.Cause, step.Preempts = max(i-3, -1), i%100 == 0
		case abi.OpLock:
			step.Object = 1 + g%7
			p.Trace.Holds = append(p.Trace.Holds, model.Hold{Goroutine: g, Object: step.Object, From: i, To: i + 2, Shared: g%3 == 0})
		case abi.OpSelect:
			step.Note = "case 2"
		case abi.OpRecv:
			step.Blocks = true
		}
		if i%40 == 0 {
			p.Trace.Logs = append(p.Trace.Logs, model.Log{Step: i, Goroutine: g, Text: fmt.Sprintf("request %d", i)})
		}
		p.Trace.Steps = append(p.Trace.Steps, step)
	}
	return p
}

const (
	hostileMarkup = `</script></title></pre><!--<script>window.injected=1</script><img src=x onerror="window.injected=1">{{.}}&amp;`
	hostileText   = hostileMarkup + "a\u2028b\xffc"
	// hostileShown is hostileText as the page should show it.
	hostileShown = hostileMarkup + "a\u2028b\uFFFDc"
)

// hostilePage has hostileText in every string, and a very long name.
func hostilePage() Page {
	long := strings.Repeat("W", 100_000)
	return Page{
		Title: hostileText, Summary: []string{hostileText}, Notice: hostileText, Command: hostileText,
		Trace: model.Trace{
			Goroutines: []model.Goroutine{{Name: hostileText, Host: hostileText}, {Name: long, Path: long}},
			Stacks:     []model.Stack{nil, {{Func: hostileText, File: hostileText, Line: 1, Origin: model.User}}},
			Steps: []model.Step{
				{Stack: 1, Cause: -1, Note: hostileText},
				{Goroutine: 1, Preempts: true, Note: long, Ends: true},
			},
			Holds:    []model.Hold{{Object: 1, To: -1}},
			Faults:   []model.Fault{{Kind: model.FaultDown, Hosts: []string{hostileText}, What: hostileText}},
			Messages: []model.Message{{Text: hostileText}},
			Logs:     []model.Log{{Text: hostileText}, {Step: 1, Text: long}, {Step: -1, Text: hostileText}},
		},
		Source: func(string) []string { return []string{hostileText, long} },
	}
}

// brokenPage has every index out of range.
func brokenPage() Page {
	return Page{
		Trace: model.Trace{
			Goroutines: []model.Goroutine{{Spawn: 9}},
			Stacks:     []model.Stack{nil, {{File: "supervisor.go", Line: math.MaxInt}, {File: "supervisor.go", Line: math.MinInt}}},
			Steps: []model.Step{
				{Goroutine: -1, Op: abi.OpCount, Stack: -1, Cause: 2, Preempts: true},
				{Goroutine: 9, Op: 255, Stack: 9, Cause: -9, Object: -1},
				{Stack: 1, Cause: 2, Time: math.MinInt64, Stall: -1},
			},
			Holds:     []model.Hold{{Goroutine: 9}, {From: -1}, {From: 9}, {From: 2, To: 9}, {From: 2, To: 1}},
			Timers:    []model.Timer{{Set: 9, Stack: 9}},
			Faults:    []model.Fault{{Step: 9}, {Step: -1}, {Kind: 99}},
			Messages:  []model.Message{{Sent: 9}, {Received: -1}},
			Diagnosis: model.Diagnosis{First: 9, Second: -1},
			Logs:      []model.Log{{Step: -1, Text: "before"}, {Step: 9, Goroutine: 9, Text: "after"}},
		},
		Failing: 9,
		Source:  readSource,
	}
}
