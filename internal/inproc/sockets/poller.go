//go:build linux && (amd64 || arm64)

package sockets

// Waiting for a socket, on the virtual clock.
//
// A waiter blocks on a channel, so the engine knows that it waits and who wakes it. The channel and the timer
// are made outside any synctest bubble: as with a real socket, the wait does not let a bubble's time pass.
//
// Go learns late that a socket is ready. So a reader that was woken by a write, and has not run by the time
// its socket is closed, gets the error and not the bytes. If it runs first it gets the bytes, and a search tries both.

import (
	"math"
	"slices"
	"time"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/tcpip"
)

// Status is how a wait ends.
type Status uint8

// The statuses.
const (
	Ready Status = iota
	Closing
	TimedOut
)

// The modes of internal/poll.
const reading, writing = 'r', 'w'

// Poller is what internal/poll keeps for one descriptor. One goroutine at a time waits to read, and one to write.
type Poller struct {
	fd          int
	file        *file
	run         uint64
	evicted     bool
	read, write direction
}

type direction struct {
	event tcpip.Events
	// deadline is a reading of the virtual clock.
	deadline int64
	// signalled says that the socket has been ready since Prepare, and no wait has ended for that.
	signalled bool
	waiting   bool
	wake      chan struct{}
}

const never = math.MaxInt64

func (f *file) watch(fd int) *Poller {
	p := &Poller{fd: fd, file: f, run: system.run}
	p.read = direction{event: tcpip.Readable, deadline: never}
	p.write = direction{event: tcpip.Writable, deadline: never}
	f.pollers = append(f.pollers, p)
	return p
}

// Watch returns a poller for an in-memory descriptor, or nil if that is closed.
func Watch(fd int) *Poller {
	defer leave(enter())
	f := system.files[fd]
	if f == nil {
		return nil
	}
	p := f.watch(fd)
	p.notify(f.Ready())
	return p
}

func (p *Poller) enter() *abi.G {
	g := enter()
	p.revive()
	return g
}

// revive brings back a descriptor that was last used in an earlier run.
func (p *Poller) revive() {
	followRuns()
	if p.run != system.run && !p.evicted {
		p.run = system.run
		system.files[p.fd] = p.file
	}
}

// Object names the socket in a scheduling point. Both ends of a connection have the same.
func (p *Poller) Object() unsafe.Pointer {
	defer leave(p.enter())
	p.file.checkOwner()
	return unsafe.Pointer(p.file.Representative())
}

func (p *Poller) direction(mode int) *direction {
	if mode == reading {
		return &p.read
	}
	return &p.write
}

func (p *Poller) notify(events tcpip.Events) {
	for _, d := range [...]*direction{&p.read, &p.write} {
		if events&d.event != 0 {
			d.signalled = true
			d.rouse()
		}
	}
}

func (d *direction) rouse() {
	if d.waiting {
		d.waiting = false
		d.wake <- struct{}{}
	}
}

func (p *Poller) status(d *direction) Status {
	switch {
	case p.evicted:
		return Closing
	case d.deadline <= shared.Now:
		return TimedOut
	}
	return Ready
}

// Prepare comes before the first attempt to read or write.
func (p *Poller) Prepare(mode int) Status {
	defer leave(p.enter())
	d := p.direction(mode)
	d.signalled = p.file.Ready()&d.event != 0
	return p.status(d)
}

// Wait returns when another attempt is worth making.
func (p *Poller) Wait(mode int) Status {
	defer leave(p.enter())
	defer p.revive() // another run may begin meanwhile
	return p.wait(p.direction(mode))
}

func (p *Poller) wait(d *direction) Status {
	for {
		if status := p.status(d); status != Ready {
			return status
		}
		p.file.collect()
		if d.signalled {
			d.signalled = false
			return Ready
		}
		d.sleep(min(d.deadline, p.file.outlet.nextLook()))
	}
}

// sleep gives up the lock until d is roused, or until a time.
func (d *direction) sleep(until int64) {
	bubble := rt.SwapBubble(nil)
	if d.wake == nil {
		d.wake = make(chan struct{}, 1)
	}
	var timer *time.Timer
	if until != never {
		timer = time.NewTimer(time.Duration(until - shared.Now))
	}
	rt.SwapBubble(bubble)
	d.waiting = true
	system.Unlock()
	if timer == nil {
		<-d.wake
	} else {
		select {
		case <-d.wake:
		case <-timer.C:
		}
		timer.Stop()
	}
	system.Lock()
	d.waiting = false
	if len(d.wake) > 0 { // it came after the timer
		<-d.wake
	}
}

// SetDeadline takes the nanoseconds that are left, or 0 for no deadline. The mode may be the sum of both.
func (p *Poller) SetDeadline(mode int, left int64) {
	defer leave(p.enter())
	deadline := int64(never)
	if left != 0 && left < never-shared.Now {
		deadline = shared.Now + left
	}
	if mode != writing {
		p.read.deadline = deadline
		p.read.rouse()
	}
	if mode != reading {
		p.write.deadline = deadline
		p.write.rouse()
	}
}

// Evict ends all waits, now and later, since the descriptor is about to be closed.
func (p *Poller) Evict() {
	defer leave(p.enter())
	p.evict()
}

func (p *Poller) evict() {
	p.evicted = true
	p.read.rouse()
	p.write.rouse()
	p.file.pollers = slices.DeleteFunc(p.file.pollers, func(other *Poller) bool { return other == p })
}

// block waits inside a system call, for the next event or until a time.
func (f *file) block(mode int, until int64) Status {
	p := f.watch(-1)
	defer p.evict()
	d := p.direction(mode)
	d.deadline = until
	return p.wait(d)
}

// linger waits for the send queue to empty, which Linux does even on a non-blocking socket.
func (f *file) linger() {
	until := int64(never)
	if f.LingerSeconds > 0 {
		until = shared.Now + int64(f.LingerSeconds)*int64(time.Second)
	}
	for status := Ready; f.Unsent() > 0 && status == Ready; {
		status = f.block(writing, until)
	}
}
