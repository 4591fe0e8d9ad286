package livelock

// How much time passes under goroutines that never wait.
//
// The clock jumps only when all goroutines wait, so one that polls for a timeout would never see it.
// Each checkpoint therefore adds some time: about as much as the steps would really take, and ever
// more while they only poll and nothing changes. A spin until a deadline a minute away gets 2ms, 4ms,
// 8ms and so on up to a second, and is through in about 70 checkpoints.

import "github.com/racerepro/racerepro/internal/inproc/clock"

const (
	// workingDrift takes a step to last 100ns, about what it does without racerepro.
	workingDrift = 100 * Interval
	// pollingDrift takes it to last 2µs. Nothing is lost by hurrying a poll.
	pollingDrift = 2000 * Interval
	// mostDrift lets a loop that watches the clock still see every second.
	mostDrift = clock.Second
)

// Waiting reports whether the goroutines only polled during the last interval.
func (w *Watch) Waiting() bool { return w.idle > 0 && w.polling }

// NextDrift returns how much time is to pass at this checkpoint. It does not speed up while something
// outside may act, since a timeout would then always beat that.
func (w *Watch) NextDrift(outsideMayAct bool) int64 {
	switch {
	case !w.Waiting():
		w.drift = workingDrift
	case w.stale == 0 || outsideMayAct:
		w.drift = pollingDrift
	default:
		w.drift = min(max(2*w.drift, pollingDrift), mostDrift)
	}
	return w.drift
}

// ResetDrift is told that the drift has reached a timer, which may be what the goroutines waited for.
func (w *Watch) ResetDrift() { w.drift = 0 }
