package concurrentappend_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/checkers"
	scenario "github.com/racerepro/racerepro/scenarios/concurrent-append"
	"github.com/racerepro/racerepro/scenarios/internal/cast"
	"github.com/racerepro/racerepro/sched"
)

// variant is the New of one of the subpackages.
type variant func(scenario.Store, scenario.Hook) scenario.Log

// forbidden is the text that the hook vetoes.
const forbidden = "the password is swordfish"

var (
	errVetoed = errors.New("vetoed")
	errDisk   = errors.New("disk full")
)

// session is a log with its store, which checks what is written and starts a tool for each call.
type session struct {
	t       *testing.T
	log     scenario.Log
	pairing *checkers.Pairing[string]
	tools   cast.Cast
	// faulty lets any write fail. Change it only while no tool runs.
	faulty bool
	// results holds the written scenario.Result of each call.
	results sync.Map
}

func newSession(t *testing.T, newLog variant) *session {
	sched.Name("assistant")
	s := &session{t: t, pairing: checkers.NewPairing[string](t, "transcript")}
	s.log = newLog(s, func(m scenario.Message) error {
		if m.Text == forbidden {
			return errVetoed
		}
		return nil
	})
	return s
}

func (s *session) WriteMessage(m scenario.Message) error {
	if err := s.disk(); err != nil {
		return err
	}
	for _, call := range m.Calls {
		s.pairing.Call(call)
		s.tools.Go("tool "+call, func() { s.runTool(call) })
	}
	return nil
}

func (s *session) WriteResult(r scenario.Result) error {
	if err := s.disk(); err != nil {
		return err
	}
	s.pairing.Result(r.Call)
	s.results.Store(r.Call, r)
	return nil
}

// disk is where a write blocks, or fails.
func (s *session) disk() error {
	sched.Yield()
	if s.faulty && sched.Choose(3) == 1 {
		return errDisk
	}
	return nil
}

func (s *session) runTool(call string) {
	switch err := s.log.AppendResult(call); {
	case err == nil:
		s.expectResult(scenario.Result{Call: call})
	case errors.Is(err, scenario.ErrTooLate):
		s.expectResult(scenario.Result{Call: call, Synthetic: true})
	case !errors.Is(err, errDisk):
		s.t.Errorf("AppendResult: %v", err)
	}
}

func (s *session) expectResult(want scenario.Result) {
	if got, _ := s.results.Load(want.Call); got != want {
		s.t.Errorf("the transcript has %+v in place of %+v", got, want)
	}
}

// say appends a message, which only the hook and the disk may refuse.
func (s *session) say(text string, calls ...string) {
	err := s.log.AppendMessage(scenario.Message{Text: text, Calls: calls})
	if text == forbidden {
		require.Error(s.t, err)
	}
	if !errors.Is(err, errVetoed) && !errors.Is(err, errDisk) {
		require.NoError(s.t, err)
	}
}

// settle ends the session, with a disk that works.
func (s *session) settle() {
	s.tools.Wait()
	s.faulty = false
	require.NoError(s.t, s.log.Flush())
	require.Empty(s.t, s.log.Pending(), "calls are pending once all is settled")
}
