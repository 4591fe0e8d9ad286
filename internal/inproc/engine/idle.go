package engine

// What happens when the strategy picks nobody.
//
// If a goroutine could run, the strategy has asked for a stall. Otherwise all of them wait, and the
// run goes on only if something wakes one: the outside, or a timer. A deadlock is what is left when
// neither can. A test that waits for a channel with a timeout of an hour jumps there at once; with no
// timeout it is a deadlock; and while a child process runs, the hour passes in real time.

import "github.com/racerepro/racerepro/internal/inproc/clock"

const (
	// stragglerWait is the real time that a goroutine in a system call gets to come back after the
	// test has returned, before it counts as left behind. Closing its file takes far less.
	stragglerWait = 5 * clock.Millisecond
	// lastChance is the real time that a program which has made system calls gets before a deadlock is
	// declared. One of them may have set off something that wakes it from another thread.
	lastChance = 2 * clock.Millisecond
)

// idleState is what decides the next move while all goroutines wait.
type idleState struct {
	// booting says that this is the boot run, and serving that it has reached Serve.
	booting, serving bool
	// settled says that the test has returned, and no timer is worth waiting for.
	settled bool
	// stragglers says that a goroutine is in a system call, and that one of this run is still alive.
	stragglers    bool
	outsideMayAct bool
	timerWakes    bool
	madeSyscalls  bool
}

type idleMove uint8

const (
	endRun          idleMove = iota
	awaitStragglers          // and end the run unless one comes back
	keepPace                 // with real time, since the outside may act before the timer
	jumpToTimer
	giveLastChance // and be stuck unless something comes of it
	beStuck
)

func (s idleState) move() idleMove {
	switch {
	case s.booting && s.serving:
		return endRun
	case s.settled && s.stragglers:
		return awaitStragglers
	case s.settled:
		return endRun
	case s.outsideMayAct:
		return keepPace
	case s.timerWakes:
		return jumpToTimer
	case s.madeSyscalls || s.booting:
		return giveLastChance
	}
	return beStuck
}

func (r *run) passTime() {
	if r.moment.CanStall && r.anyCanRun() {
		r.stall()
		return
	}
	if r.readyCount == 0 {
		r.locks.reopenQueues()
		if r.readyCount > 0 {
			return
		}
	}
	woken := r.outside.takeInbox()
	if !woken {
		r.awaitWaker()
	}
}

// awaitWaker makes one move towards whatever wakes a goroutine next, or ends the run.
func (r *run) awaitWaker() {
	r.outside.lookForThreads()
	next := r.clock.Earliest(wakes)
	if r.outside.looping > 0 && !r.judge.returned {
		decided := r.awaitLoops(next != nil)
		if decided {
			return
		}
	}
	state := idleState{
		booting:       booting(),
		serving:       server != nil,
		settled:       r.judge.returned && !r.judge.worthSettling(next),
		stragglers:    r.outside.expects() && r.transients > 0,
		outsideMayAct: r.outside.mayAct(),
		timerWakes:    next != nil,
		madeSyscalls:  shared.Syscalls > 0,
	}
	switch state.move() {
	case endRun:
		r.settle(next)
	case awaitStragglers:
		woken := r.outside.await(stragglerWait)
		r.over = !woken && !r.collectForLeftovers()
	case keepPace:
		r.keepPace(next)
	case jumpToTimer:
		r.jump(next)
	case giveLastChance:
		woken := r.outside.await(lastChance)
		if !woken {
			r.stuck()
		}
	case beStuck:
		r.stuck()
	}
}

// awaitLoops lets the goroutines that loop on plain memory see what the others have done. If none comes
// back, and that cannot change, it is a livelock.
func (r *run) awaitLoops(timerWakes bool) (decided bool) {
	// Each slice costs some 20ms, since only a preemption ends it. A heartbeat would ask for them for ever.
	const slice, mostSlices = 10 * clock.Millisecond, 50
	woken := r.outside.await(slice)
	if woken {
		return true
	}
	r.outside.slices++
	if r.outside.slices < mostSlices && (timerWakes || r.outside.mayAct()) {
		return false
	}
	r.judge.livelock()
	return true
}

func (r *run) anyCanRun() bool { return r.readyCount > 0 && r.all.anyRunnable() }

func (r *run) stall() {
	before := shared.Now
	r.clock.Stall(&shared.Now, r.fireAll)
	r.observer.stalled(shared.Now - before)
}

func (r *run) jump(to *timer) {
	r.judge.jumpedSinceReturn = r.judge.returned
	r.observer.jumping()
	r.clock.Jump(&shared.Now, to, r.fireAll)
	if r.clock.Jumps()%hiddenJumps == 0 && !booting() {
		r.checkHidden()
	}
}

// keepPace lets virtual time pass no faster than real time, or every timeout would beat the outside.
// It waits for one slice, or until next if that is set and sooner.
func (r *run) keepPace(next *timer) {
	const (
		slice = 100 * clock.Millisecond
		// mostSilence is how long a run waits for a signal or a child process, when no timer is set and
		// no goroutine is in a system call. Nothing says that either is still to come.
		mostSilence = 5 * clock.Second
	)
	wait := slice
	if next != nil {
		wait = min(wait, next.When-shared.Now)
	}
	began := rt.RealTime()
	woken := r.outside.await(wait)
	waited := min(rt.RealTime()-began, wait)
	if !woken && next != nil && shared.Now+wait >= next.When {
		r.jump(next)
		return
	}
	shared.Now += waited
	r.checkRealTime()
	if woken || next != nil || r.outside.expects() {
		return
	}
	r.outside.silence += waited
	if r.outside.silence >= mostSilence {
		r.stuck()
	}
}

// stuck deals with goroutines that nothing is known to wake. The boot run has no test to fail, so it waits on.
func (r *run) stuck() {
	if r.collectAsLastResort() {
		return
	}
	if booting() {
		r.outside.await(clock.Second)
	} else {
		r.judge.deadlock()
	}
}
