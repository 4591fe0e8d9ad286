// Package buggy waits for the other host while it holds the lock that a report needs.
package buggy

import (
	"context"
	"sync"

	scenario "github.com/racerepro/racerepro/scenarios/remote-restart"
)

type supervisor struct {
	agent string

	mu       sync.Mutex
	worker   int
	reported int
}

// New returns a supervisor that has no worker yet, for the agent at an address.
func New(agent string) scenario.Supervisor { return &supervisor{agent: agent} }

func (s *supervisor) Restart() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.worker > 0 {
		// The bug: a worker whose report is still on its way needs s.mu before it can end.
		scenario.Call(context.Background(), s.agent, scenario.Request{Verb: scenario.Stop, Worker: s.worker})
	}
	s.worker++
	scenario.Call(context.Background(), s.agent, scenario.Request{Verb: scenario.Start, Worker: s.worker})
}

func (s *supervisor) Report(worker int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reported = max(s.reported, worker)
}

func (s *supervisor) Reported() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.reported
}
