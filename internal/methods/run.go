package methods

// Making calls, inside a worker.
//
// The harness must not order the calls for the race detector, nor add steps between a method's last
// one and the copying of its results. So all its bookkeeping is unobserved.

import (
	"context"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/racerepro/racerepro/internal/bridge"
)

const (
	// patience is how much virtual time must pass with no call returning before the rest count as waiting.
	// It is more than the arguments' timeouts, bar the hour, and less than the engine gives a lock's holder
	// that waits for it again.
	patience = 5 * time.Second
	// glance is the first part of that. Goroutines that never wait take 1,500,000 steps to get through it.
	glance = 150 * time.Millisecond
	// Calls that take busySteps during the glance are taken to loop for ever.
	busySteps = 1_000_000
)

// run is the calls made on one value.
type run struct {
	*Subject
	scenario
	value     reflect.Value
	arguments [][]reflect.Value
	// onReturn is told of each call's results, and onPanic of the first panic, which it may raise again.
	onReturn func(call int, results []reflect.Value)
	onPanic  func(call int, text string, value any)

	// These are touched only while unobserved.
	history  history
	returned set
	// over says that the history is final, although calls that were left waiting may yet return.
	over bool
}

func (s *Subject) newRun(sc scenario) *run {
	r := &run{Subject: s, scenario: sc, history: history{fates: make([]fate, len(sc.calls))}}
	for _, c := range sc.calls {
		var arguments []reflect.Value
		for i, p := range s.method(c.method).parameters {
			arguments = append(arguments, p.value(pick{int(c.choices[i]), sc.palette}))
		}
		r.arguments = append(r.arguments, arguments)
	}
	r.value = s.create()
	return r
}

var unobserved = bridge.API.Unobserved

// call makes one call, and reports whether its goroutine is to go on.
func (r *run) call(i int) (goOn bool) {
	unobserved(func() {
		if goOn = !r.over && r.history.panic == ""; goOn {
			r.history.fates[i] = fate{state: waiting, follows: r.returned}
		}
	})
	if !goOn {
		return false
	}
	defer func() {
		if value := recover(); value != nil {
			goOn = false
			r.notePanic(i, value)
		}
	}()
	m := r.method(r.calls[i].method)
	invoke := r.value.Method(m.index).Call
	if m.signature.IsVariadic() {
		invoke = r.value.Method(m.index).CallSlice
	}
	results := invoke(r.arguments[i])
	for n := range results {
		results[n] = drained(results[n])
	}
	unobserved(func() { r.noteReturn(i, results) })
	return true
}

func (r *run) noteReturn(i int, results []reflect.Value) {
	if r.over {
		return
	}
	r.returned |= only(i)
	f := &r.history.fates[i]
	f.state = returned
	if r.compares {
		for _, result := range results {
			f.results = append(f.results, digestOf(result))
		}
	}
	if r.onReturn != nil {
		r.onReturn(i, results)
	}
}

// numbers are left out of a panic's text: an index that is out of range may be another each time.
var numbers = regexp.MustCompile(`0x[0-9a-f]+|\d+`)

func (r *run) notePanic(i int, value any) {
	var text string
	unobserved(func() {
		if !r.over && r.history.panic == "" {
			text = "panic: " + numbers.ReplaceAllString(fmt.Sprint(value), "N")
			r.history.panic, r.history.fates[i].state = text, panicked
		}
	})
	if text != "" && r.onPanic != nil {
		r.onPanic(i, text, value)
	}
}

// start makes each list of calls on a goroutine of its own. The channel is closed when all have ended.
func (r *run) start(lists ...[]int) <-chan struct{} {
	done := make(chan struct{})
	var left atomic.Int32
	unobserved(func() { left.Store(int32(len(lists))) })
	for _, list := range lists {
		go func() {
			bridge.API.Name(r.calls[list[0]].lane.String())
			for n, i := range list {
				if n > 0 && len(lists) > 1 && r.compares {
					bridge.API.Touch(unsafe.Pointer(r)) // others' whole calls may come between two of these
				}
				if !r.call(i) {
					break
				}
			}
			if left.Add(-1) == 0 {
				close(done)
			}
		}()
	}
	return done
}

// await reports whether done is closed before the calls come to a standstill.
func (r *run) await(done <-chan struct{}) bool {
	for {
		earlier, step := r.progress(), bridge.API.Step()
		if closesWithin(done, glance) {
			return true
		}
		if r.progress() != earlier { // patience with a call that loops would take 50 million steps
			continue
		}
		if bridge.API.Step()-step > busySteps {
			unobserved(func() { r.history.busy = true })
			return false
		}
		if closesWithin(done, patience) {
			return true
		}
		if r.progress() == earlier {
			return false
		}
	}
}

// someoneSpins reports whether a goroutine is always ready to run. One that yields in a loop lets time pass
// as if it waited, so it never looks busy. With a ticker beside it, the engine would end the run only
// ten virtual minutes later.
func someoneSpins() bool {
	const looks, ownSteps = 3, 8
	for range looks {
		step := bridge.API.Step()
		if time.Sleep(time.Microsecond); bridge.API.Step()-step <= ownSteps {
			return false
		}
	}
	return true
}

func (r *run) progress() (calls set) {
	unobserved(func() { calls = r.returned })
	return calls
}

func closesWithin(done <-chan struct{}, limit time.Duration) bool {
	timer := time.NewTimer(limit)
	defer unobserved(func() { timer.Stop() })
	select {
	case <-done:
		return true
	case <-timer.C:
		return false
	}
}

// end returns the final history.
func (r *run) end() (h *history) {
	unobserved(func() { r.over, h = true, r.history.clone() })
	return h
}

// shutDowns are the methods that end a value's own goroutines, in order of preference.
var shutDowns = []string{"Close", "Stop", "Shutdown"}

// shutDown calls the first of them that the value has, even if the subject's interface hides it, unless
// the run already has. What comes of that is not judged.
func (r *run) shutDown(h *history) {
	value := r.value
	if value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	if !value.IsValid() || h.busy {
		return
	}
	for _, name := range shutDowns {
		m := value.MethodByName(name)
		if !m.IsValid() || !isShutDown(m.Type()) {
			continue
		}
		bridge.API.Observe(shutDownMark)
		made := r.keeping(r.all() &^ h.all(notMade))
		if slices.ContainsFunc(made.calls, func(c call) bool { return c.method == name }) {
			return
		}
		done := make(chan struct{})
		go func() {
			defer close(done)
			defer func() { _ = recover() }() // a value that was never started may object
			if m.Type().NumIn() == 0 {
				m.Call(nil)
			} else {
				m.Call([]reflect.Value{reflect.ValueOf(context.Background())})
			}
		}()
		r.await(done)
		return
	}
}

func isShutDown(signature reflect.Type) bool {
	return signature.NumIn() == 0 || signature.NumIn() == 1 && signature.In(0) == reflect.TypeFor[context.Context]()
}
