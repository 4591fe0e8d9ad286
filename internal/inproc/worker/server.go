package worker

import (
	"runtime"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/engine"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// server is the Machine of a real worker.
type server struct {
	body func()
	job  *wire.Job
	// lastWeighed is when the heap was last measured, and baseHeap what it held after the first job.
	lastWeighed int64
	baseHeap    uint64
	// ballast makes collections rarer. It is never touched, so it takes no memory itself.
	ballast []byte
	state   stateWatch
}

func newServer(body func(input []byte)) *server {
	s := &server{}
	s.body = func() { body(s.job.Input) }
	return s
}

func (s *server) do(job *wire.Job) *wire.Reply {
	s.job, engine.Breakpoint, engine.Survey = job, job.Stop, job.Survey
	if s.ballast == nil && job.Count > 1 {
		s.ballast = make([]byte, 12<<20)
	}
	if job.WatchesState() {
		s.state.begin(&job.Globals)
	}
	reply := Do(s, job)
	reply.Spent = reply.Spent || s.overweight()
	if job.WatchesState() && !job.StateIgnored && s.state.changed(job.Detail == wire.Profiled || reply.Spent) {
		reply.Outcome.KeepsState = true
	}
	return reply
}

func (s *server) Run(schedule *model.Schedule, detail wire.Detail, wanted engine.Wanted) *wire.Outcome {
	return engine.Run(schedule, detail, s.job.Limit, s.body, wanted)
}

func (s *server) Spent() bool { return engine.Spent() }

func (s *server) RealTime() int64 { return abi.Runtime.RealTime() }

// overweight reports whether runs have left a lot of memory behind, in goroutines or in globals.
func (s *server) overweight() bool {
	const interval, allowance = 200e6, 96 << 20
	now := s.RealTime()
	if s.lastWeighed == 0 {
		s.lastWeighed = now
	}
	if now-s.lastWeighed < interval {
		return false
	}
	s.lastWeighed = now
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	if s.baseHeap == 0 {
		s.baseHeap = stats.NextGC
	}
	return stats.NextGC > s.baseHeap+allowance
}
