package core

// Tests for seed lines. Each line costs a build, so one run goes through many rules.

import (
	"fmt"
	"sync"
	"testing"

	"example.com/format1/witness"
)

func medley(t *testing.T, probes ...func() string) {
	var order witness.Order
	var seen [2]string
	twice(func(worker int) {
		for _, probe := range probes {
			seen[worker] += timed(probe)()
			order.Mark(worker)
		}
	})
	witness.Spell(fmt.Sprint(seen))
	if order.Unlucky(12) {
		t.Error("an unlucky order")
	}
}

func TestMedley(t *testing.T) {
	pool := &sync.Pool{New: func() any { return 0 }}
	medley(t,
		func() string { return probePool(pool) },
		func() string { return probeTesting(t) },
		func() string { return fmt.Sprint(readyCases(3), walkMap(5), walkPointerKeys(), walkSyncMap()) },
		probeEnvironment, probeClock, probeRuntime, probeZeroTimers, probeChangeDuringWalk,
		probeContendedMutex, probeRandom, probeContext, probeLocks, probeAtomics, probeChannels,
	)
}

func TestMedleyOfFiles(t *testing.T) {
	dir := t.TempDir()
	files := func() string { return probeFiles(dir) }
	medley(t, files, probeAtomics, probeZeroTimers, files, probeChannels, probeLocks)
}

// A run of many thousand steps, in which goroutines are often about to wait for a channel.
func TestLongPipeline(t *testing.T) {
	const items = 1500
	var order witness.Order
	jobs, results := make(chan int, 2), make(chan int)
	go func() {
		defer close(jobs)
		for item := range items {
			jobs <- item
		}
	}()
	var wg sync.WaitGroup
	for worker := range 2 {
		wg.Go(func() {
			for item := range jobs {
				if item%100 == 0 {
					order.Mark(worker)
				}
				results <- item
			}
		})
	}
	for range items {
		<-results
	}
	wg.Wait()
	if order.Unlucky(16) {
		t.Error("an unlucky order")
	}
}

// The default policy ends a long turn by itself, and the departure comes after the exact part of the trail.
func TestLongTurns(t *testing.T) {
	witness.Pair(t, func() string {
		for range 300 {
			witness.Spell("work")
		}
		return "nothing"
	})
}
