// Package attempted gives up on the old worker after a second.
package attempted

import (
	"context"
	"sync"
	"time"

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
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		// The bug: a worker that has not answered in time may well be alive.
		scenario.Call(ctx, s.agent, scenario.Request{Verb: scenario.Stop, Worker: s.worker})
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
