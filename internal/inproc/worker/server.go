package worker

import (
	"runtime"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/engine"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// server carries out jobs.
type server struct {
	body  func()
	input []byte
	// seen holds the identities of what the current job has already reported.
	seen map[uint64]bool
	// lastWeighed is when the heap was last measured, and baseHeap what it held after the first job.
	lastWeighed int64
	baseHeap    uint64
	// ballast makes collections rarer. It is never touched, so it takes no memory itself.
	ballast []byte
}

// longestJob keeps a search informed when runs turn out slower than it expected.
const longestJob = 500e6

func (s *server) do(job *wire.Job) *wire.Reply {
	clear(s.seen)
	s.input, engine.Breakpoint = job.Input, job.Stop
	reply := &wire.Reply{}
	if job.Count == 0 {
		reply.Outcome = *engine.Run(&job.Schedule, job.Detail, job.Limit, s.body, s.isNew)
		reply.Runs, reply.Steps = 1, int64(reply.Outcome.Steps)
	} else {
		s.series(job, reply)
	}
	reply.Spent = reply.Spent || engine.Spent() || s.overweight()
	return reply
}

func (s *server) isNew(identity uint64) bool {
	if s.seen[identity] {
		return false
	}
	s.seen[identity] = true
	return true
}

func (s *server) series(job *wire.Job, reply *wire.Reply) {
	if s.ballast == nil && job.Count > 1 {
		s.ballast = make([]byte, 8<<20)
	}
	var schedule model.Schedule
	var passed, inexact bool
	wanted, keys, began := s.isNew, map[string]bool{}, abi.Runtime.RealTime()
	for reply.Runs < job.Count {
		if job.Counting {
			clear(s.seen)
			clear(keys)
		}
		strategy.Derive(&schedule, &job.Search, job.First+reply.Runs*job.Stride)
		o := engine.Run(&schedule, wire.Bare, job.Limit, s.body, wanted)
		reply.Runs++
		reply.Steps += int64(o.Steps)
		stop := o.Foreign || o.Stopped()
		o.Findings = slices.DeleteFunc(o.Findings, func(f finding.Finding) bool {
			stop = stop || !f.Doubtful()
			repeated := f.Kind == finding.Assertion && f.Stalled && keys[f.Key()]
			keys[f.Key()] = true
			return repeated
		})
		if stop || len(o.Findings)+len(o.Ended)+len(o.Observed) > 0 || o.Passed && !passed || o.Inexact.Text != "" && !inexact {
			facts := o.Facts
			facts.Ended, facts.Observed = slices.Clone(o.Ended), slices.Clone(o.Observed)
			reply.News = append(reply.News, wire.News{Runs: reply.Runs, Steps: reply.Steps, Facts: facts})
			passed, inexact = passed || o.Passed, inexact || o.Inexact.Text != ""
		}
		// The goroutines of a run that was cut short may hold locks that the next one needs.
		reply.Spent = stop && !o.Returned
		if stop || engine.Spent() || abi.Runtime.RealTime()-began > longestJob {
			return
		}
	}
}

// overweight reports whether runs have left a lot of memory behind, in goroutines or in globals.
func (s *server) overweight() bool {
	const interval, allowance = 200e6, 96 << 20
	now := abi.Runtime.RealTime()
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
