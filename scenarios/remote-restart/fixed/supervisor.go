// Package fixed keeps restarts apart with a lock that no report needs.
package fixed

import (
	"context"
	"sync"

	scenario "github.com/racerepro/racerepro/scenarios/remote-restart"
)

type supervisor struct {
	agent string

	// lifecycle is held for the whole of a Restart, however long the other host takes.
	lifecycle sync.Mutex
	worker    int

	mu       sync.Mutex
	reported int
}

// New returns a supervisor that has no worker yet, for the agent at an address.
func New(agent string) scenario.Supervisor { return &supervisor{agent: agent} }

func (s *supervisor) Restart() {
	s.lifecycle.Lock()
	defer s.lifecycle.Unlock()
	if s.worker > 0 {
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
