package runnertest

// Fake tests that many real ones need.

import "github.com/racerepro/racerepro/internal/inproc/finding"

// Healthy has a choice, and passes either way.
func Healthy(r *Run) { r.Chance("order", 2) }

// Flaky returns a test that fails an assertion in Counter under one schedule in oneIn. It makes other
// choices too, which shrinking can remove.
func Flaky(oneIn int) func(*Run) {
	return func(r *Run) {
		for _, name := range []string{"a", "b", "c", "d", "e"} {
			r.Chance(name, 2)
		}
		if r.Chance("lost update", oneIn) {
			r.Fail(finding.Assertion, "Counter")
		}
	}
}

// Sleepy fails an assertion in Wait, but only if the machine stalls.
func Sleepy(r *Run) {
	if r.Stall(5) {
		r.Fail(finding.Assertion, "Wait")
	}
}

// Janitor leaves a goroutine blocked in every run.
func Janitor(r *Run) {
	Healthy(r)
	r.Leak("Sweep", true)
}

// Leaky leaves a goroutine blocked in some runs, and lets it end in the others.
func Leaky(r *Run) {
	if r.Chance("timeout wins", 10) {
		r.Leak("Send", true)
	} else {
		r.End("Send")
	}
}
