package concurrentappend_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	scenario "github.com/racerepro/racerepro/scenarios/concurrent-append"
	"github.com/racerepro/racerepro/scenarios/concurrent-append/attempted"
	"github.com/racerepro/racerepro/scenarios/concurrent-append/buggy"
	"github.com/racerepro/racerepro/scenarios/concurrent-append/fixed"
	"github.com/racerepro/racerepro/scenarios/internal/expect"
	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/prop"
)

func TestInvariants(t *testing.T) {
	t.Run("fast result", func(t *testing.T) { sched.Explore(t, fastResult(fixed.New)) })
	t.Run("slow results", func(t *testing.T) { sched.Explore(t, slowResults(fixed.New)) })
	t.Run("message after a veto", func(t *testing.T) { sched.Explore(t, messageAfterVeto(fixed.New)) })
	t.Run("pending after a veto", func(t *testing.T) { sched.Explore(t, pendingAfterVeto(fixed.New)) })
	t.Run("failing writes", func(t *testing.T) { sched.Explore(t, failingWrites(fixed.New)) })
}

func TestBuggyAnswersACallTwice(t *testing.T) {
	expect.Find(t, fastResult(buggy.New), expect.Failure{
		Kind: "assertion", Message: `call "grep" gets two results: from assistant .* before from tool grep`,
		Recording: "concurrent-append-buggy",
	})
}

func TestAttemptedLeavesAVetoedCallPending(t *testing.T) {
	expect.Find(t, pendingAfterVeto(attempted.New), expect.Failure{
		Kind: "assertion", Message: `a vetoed message leaves \["mail"\] pending`,
		Recording: "concurrent-append-attempted-pending",
	})
}

func TestAttemptedWritesAnOrphanAfterAVeto(t *testing.T) {
	expect.Find(t, messageAfterVeto(attempted.New), expect.Failure{
		Kind: "assertion", Message: `result "mail" has no call before it`,
		Recording: "concurrent-append-attempted-veto",
	})
}

func TestAttemptedWritesAnOrphanAfterAFailedWrite(t *testing.T) {
	expect.Find(t, failingWrites(attempted.New), expect.Failure{
		Kind: "assertion", Message: `result "grep" has no call before it`,
		Recording: "concurrent-append-attempted-failed-write",
	})
}

// fastResult is the usual turn: the assistant goes on when its tool has answered.
func fastResult(newLog variant) func(*testing.T) {
	return func(t *testing.T) {
		s := newSession(t, newLog)
		s.say("searching", "grep")
		s.tools.Wait()
		s.say("found it")
		s.expectResult(scenario.Result{Call: "grep"})
		s.settle()
	}
}

// slowResults has an assistant that goes on without waiting for its tools.
func slowResults(newLog variant) func(*testing.T) {
	return func(t *testing.T) {
		s := newSession(t, newLog)
		s.say("searching", "grep", "find")
		s.say("never mind")
		s.settle()
	}
}

func messageAfterVeto(newLog variant) func(*testing.T) {
	return func(t *testing.T) {
		s := newSession(t, newLog)
		s.say(forbidden, "mail")
		s.say("sorry")
		s.settle()
	}
}

func pendingAfterVeto(newLog variant) func(*testing.T) {
	return func(t *testing.T) {
		s := newSession(t, newLog)
		s.say(forbidden, "mail")
		if pending := s.log.Pending(); len(pending) > 0 {
			t.Errorf("a vetoed message leaves %q pending", pending)
		}
	}
}

func failingWrites(newLog variant) func(*testing.T) {
	return func(t *testing.T) {
		s := newSession(t, newLog)
		s.faulty = true
		s.say("searching", "grep")
		s.say("still here")
		s.settle()
	}
}

func TestAnySequenceOfMessages(t *testing.T) {
	type turn struct {
		Text          string
		Calls         int
		WaitsForTools bool
	}
	anyTurn := rapid.Custom(func(draws *rapid.T) turn {
		return turn{
			Text:          rapid.SampledFrom([]string{"working", forbidden}).Draw(draws, "text"),
			Calls:         rapid.IntRange(0, 2).Draw(draws, "calls"),
			WaitsForTools: rapid.Bool().Draw(draws, "waits for tools"),
		}
	})
	prop.Check(t, func(draws *rapid.T) func(*testing.T) {
		turns := rapid.SliceOfN(anyTurn, 1, 5).Draw(draws, "turns")
		return func(t *testing.T) {
			s := newSession(t, fixed.New)
			s.faulty = true
			for i, turn := range turns {
				var calls []string
				for n := range turn.Calls {
					calls = append(calls, fmt.Sprintf("%d.%d", i+1, n+1))
				}
				s.say(turn.Text, calls...)
				if turn.WaitsForTools {
					s.tools.Wait()
				}
			}
			s.settle()
		}
	}, sched.Seed(1), sched.Runs(30))
}
