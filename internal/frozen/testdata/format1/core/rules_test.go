package core

// One test for each probe, so that a failure names the rule that changed.

import (
	"sync"
	"testing"

	"example.com/format1/witness"
)

func TestPool(t *testing.T) {
	pool := &sync.Pool{New: func() any { return 0 }}
	witness.Pair(t, timed(func() string { return probePool(pool) }))
}

func TestTesting(t *testing.T) {
	t.Setenv("FORMAT1_TEST", "set")
	witness.Pair(t, timed(func() string { return probeTesting(t) }))
}

func TestBubble(t *testing.T) {
	seen := timed(func() string { return probeBubble(t) })()
	witness.Pair(t, func() string { return seen })
}

func TestEnvironment(t *testing.T) { witness.Pair(t, timed(probeEnvironment)) }

func TestClock(t *testing.T) { witness.Pair(t, timed(probeClock)) }

func TestRuntime(t *testing.T) { witness.Pair(t, timed(probeRuntime)) }

func TestZeroTimers(t *testing.T) { witness.Pair(t, timed(probeZeroTimers)) }

func TestChangeDuringWalk(t *testing.T) { witness.Pair(t, timed(probeChangeDuringWalk)) }

func TestChangeDuringLargeWalk(t *testing.T) { witness.Pair(t, timed(probeChangeDuringLargeWalk)) }

func TestCollection(t *testing.T) { witness.Pair(t, timed(probeCollection)) }

func TestContendedMutex(t *testing.T) { witness.Pair(t, timed(probeContendedMutex)) }

func TestRandom(t *testing.T) { witness.Pair(t, timed(probeRandom)) }

func TestContext(t *testing.T) { witness.Pair(t, timed(probeContext)) }

func TestLocks(t *testing.T) { witness.Pair(t, timed(probeLocks)) }

func TestAtomics(t *testing.T) { witness.Pair(t, timed(probeAtomics)) }

func TestChannels(t *testing.T) { witness.Pair(t, timed(probeChannels)) }
