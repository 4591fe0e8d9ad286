package shrink

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/hosts"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

const shared, noise = 1, 2

var crash = model.FaultWhat(hosts.Kill)

func (a *actor) busy(steps int) {
	for range steps {
		a.do("busy", abi.OpAdd, noise)
	}
}

// counter has each of so many goroutines add 1 carelessly, amid other work. It fails if an update is lost,
// which takes one preemption.
func counter(goroutines, rounds, work int) toy {
	return func() ([]func(*actor), func() bool) {
		n := 0
		add := func(a *actor) {
			for range rounds {
				a.busy(work)
				a.do("load", abi.OpLoad, shared)
				seen := n
				a.do("store", abi.OpStore, shared)
				n = seen + 1
			}
		}
		return slices.Repeat([]func(*actor){add}, goroutines), func() bool { return n < goroutines*rounds }
	}
}

// relay fails if two goroutines take turns so many times, of which all but the first and the last need a preemption.
func relay(turns int) toy {
	return func() ([]func(*actor), func() bool) {
		taken := 0
		side := func(a *actor) {
			for range turns {
				a.busy(2)
				a.do("take", abi.OpStore, shared)
				if taken%2 == a.ID {
					taken++
				}
			}
		}
		return []func(*actor){side, side}, func() bool { return taken >= turns }
	}
}

// rwLock keeps new readers out while a writer waits.
type rwLock struct {
	readers int
	wanted  bool
}

func (l *rwLock) reading(a *actor, body func()) {
	a.do("read lock", abi.OpReadLock, shared)
	a.await(func() bool { return !l.wanted })
	l.readers++
	body()
	a.do("read unlock", abi.OpReadUnlock, shared)
	l.readers--
}

func (l *rwLock) writing(a *actor, body func()) {
	a.do("lock", abi.OpWriteLock, shared)
	a.await(func() bool { return !l.wanted })
	l.wanted = true
	a.await(func() bool { return l.readers == 0 })
	body()
	a.do("unlock", abi.OpWriteUnlock, shared)
	l.wanted = false
}

// leakyCache counts a value twice if two readers both fetch it, and fails once another no longer fits. Any
// change to the schedule changes what it holds, so that a preemption can seldom simply be taken away.
func leakyCache() ([]func(*actor), func() bool) {
	const readers, keys, room = 3, 8, 50
	size := func(key int) int { return 10 + key }
	var lock rwLock
	var cached []int
	used, failed := 0, false
	keep := func(a *actor, key int) {
		for len(cached) > 0 && used+size(key) > room {
			evicted := a.choose("map order", len(cached))
			used -= size(cached[evicted])
			cached = slices.Delete(cached, evicted, evicted+1)
		}
		used += size(key)
		failed = failed || used > room
		if !slices.Contains(cached, key) {
			cached = append(cached, key)
		}
	}
	read := func(a *actor) {
		for n := range keys {
			key, hit := (n+3*a.ID)%keys, false
			lock.reading(a, func() {
				hit = slices.Contains(cached, key)
				if !hit {
					a.do("open", abi.OpSyscall, 0)
				}
			})
			if !hit {
				a.do("read", abi.OpSyscall, 0)
				a.do("close", abi.OpSyscall, 0)
				lock.writing(a, func() { keep(a, key) })
			}
		}
	}
	return slices.Repeat([]func(*actor){read}, readers), func() bool { return failed }
}

// detour fails if the second goroutine passes three checks. Each takes a preemption of the first, or else an
// answer to a choice that a random run hardly ever gives.
func detour() ([]func(*actor), func() bool) {
	const checks = 3
	inside, passed := false, 0
	work := func(a *actor) {
		for range checks {
			a.do("enter", abi.OpStore, shared)
			inside = true
			a.do("leave", abi.OpStore, shared)
			inside = false
		}
	}
	check := func(a *actor) {
		for range checks {
			a.do("check", abi.OpLoad, shared)
			lucky := a.choose("map order", 1000) == 1
			if inside || lucky {
				passed++
			}
			inside = false
		}
	}
	return []func(*actor){work, check}, func() bool { return passed == checks }
}

// fragileLog fails if a crash after its seventh write tears that. No other fault or order matters.
func fragileLog() ([]func(*actor), func() bool) {
	torn := false
	write := func(a *actor) {
		for n := 1; n <= 20; n++ {
			a.do("write", abi.OpSyscall, shared)
			crashes := a.choose(crash, 2) > 0
			tears := a.choose(model.OutcomeOf(model.Place{What: crash}, 1).What, 2) > 0
			torn = torn || n == 7 && crashes && tears
		}
	}
	return []func(*actor){write, func(a *actor) { a.busy(20) }}, func() bool { return torn }
}
