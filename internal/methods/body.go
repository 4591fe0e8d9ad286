package methods

// The body of a run, in each mode.

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/racerepro/racerepro/internal/bridge"
	"github.com/racerepro/racerepro/internal/report"
)

// plan is an input, with what every run of it would otherwise work out anew.
type plan struct {
	*input
	*Subject
	encoded string
	orders  []order
	// table lists the calls, for the report on a run that the engine ends.
	table string
}

// Body returns what workers run.
func (s *Subject) Body() func(*testing.T, []byte) {
	var latest *plan
	return func(t *testing.T, encoded []byte) {
		var p *plan
		var err error
		unobserved(func() {
			if latest == nil || latest.encoded != string(encoded) {
				latest, err = s.plan(encoded)
			}
			p = latest
		})
		switch {
		case err != nil:
			t.Skip(err)
		case p.mode == together:
			p.runTogether(t)
		case p.mode == anyOrder:
			index := p.among[rand.N(len(p.among))]
			p.runOrder(p.newRun(p.scenario), index)
		default:
			p.runEveryOrder()
		}
	}
}

func (s *Subject) plan(encoded []byte) (*plan, error) {
	in, err := decodeInput(encoded)
	if err != nil {
		return nil, err
	}
	if !s.fits(in.scenario) {
		return nil, fmt.Errorf("%s no longer has the methods that were recorded", s.names().of(s.typ))
	}
	p := &plan{input: in, Subject: s, encoded: string(encoded)}
	if in.mode == together {
		p.table = report.TableMark + s.table(in.scenario, nil, nil)
	} else {
		p.orders = in.orders()
	}
	return p, nil
}

func observe(h *history) { bridge.API.Observe(historyMark + string(h.encode())) }

func (p *plan) runTogether(t *testing.T) {
	t.Log(p.table)
	began := time.Now() // an argument's timeout runs from here, and so may one of the value's own
	r := p.newRun(p.scenario)
	if isNil(r.value) && r.value.Kind() != reflect.Slice && r.value.Kind() != reflect.Map {
		t.Fatal("the function that creates the value returned nil")
	}
	accuser := accuser{t: t, plan: p}
	if p.charge != nil {
		accuser.watch(r)
	}
	stuck := p.runPhases(r)
	h := r.end()
	h.lasted = spanOf(time.Since(began))
	if !p.compares {
		for i := range h.fates {
			h.fates[i].follows = 0
		}
	}
	if p.charge != nil && h.shows(p.charge) {
		accuser.fail(h, stuck)
		return
	}
	observe(h)
	r.shutDown(h)
}

// runPhases stops at a phase that does not end, and returns what is closed if it ever does.
func (p *plan) runPhases(r *run) (stuck <-chan struct{}) {
	for _, lanes := range [][]lane{{before}, {firstGoroutine, firstGoroutine + 1, lastGoroutine}, {after}} {
		var lists [][]int
		for _, l := range lanes {
			if list := p.in(l); len(list) > 0 {
				lists = append(lists, list)
			}
		}
		if len(lists) == 0 {
			continue
		}
		done := r.start(lists...)
		if !r.await(done) {
			return done
		}
	}
	return nil
}

// accuser fails a run that shows the charge.
type accuser struct {
	t *testing.T
	*plan
	samples [][]sample
}

func (a *accuser) watch(r *run) {
	a.samples = make([][]sample, len(a.calls))
	r.onReturn = func(call int, results []reflect.Value) {
		for i, result := range results {
			a.samples[call] = append(a.samples[call], a.sample(result, a.method(a.calls[call].method).signature.Out(i)))
		}
	}
	r.onPanic = func(_ int, text string, value any) {
		if text == a.charge.panic {
			a.explain(r.end())
			panic(value) // the method's frames are still on the stack, for the report
		}
	}
}

func (a *accuser) explain(h *history) {
	var table string
	var samples []byte
	unobserved(func() {
		table = a.Subject.table(a.scenario, h, a.samples) + a.remarks(a.scenario, a.charge)
		samples, _ = json.Marshal(a.samples) // plain data
	})
	a.t.Log(report.TableMark + table)
	bridge.API.Observe(sampleMark + string(samples))
}

func (a *accuser) fail(h *history, stuck <-chan struct{}) {
	a.explain(h)
	switch {
	case h.busy || stuck != nil && someoneSpins():
		violate("termination of "+a.culprits(), "a call keeps running, and does not return")
	case stuck != nil:
		<-stuck // the engine says where each call waits. One that was only slow returns, and is not at fault
	default:
		violate(linearizability+a.blame(), noOrder)
	}
}

const (
	linearizability = "linearizability of "
	noOrder         = "no order of these calls, made one at a time, gives these results"
)

// violate fails the run. Unlike t.Fatal, an invariant names no line of the harness, and no stall excuses it.
// Its name is what the finding's id goes by.
func violate(invariant, problem string) {
	bridge.API.Invariant(invariant, func() error { return errors.New(problem) })
	bridge.API.Yield()
}

func (p *plan) runEveryOrder() {
	var earlier reflect.Value
	for index := range p.orders {
		r := p.newRun(p.scenario)
		if isSameObject(r.value, earlier) {
			bridge.API.Observe(reuseMark)
		}
		earlier = r.value
		if h := p.runOrder(r, index); h.busy { // each further order would take as long
			return
		}
	}
}

func isSameObject(a, b reflect.Value) bool {
	if a.Kind() == reflect.Interface && b.IsValid() {
		a, b = a.Elem(), b.Elem()
	}
	return a.Kind() == reflect.Pointer && a.Type().Elem().Size() > 0 && a.Equal(b)
}

func (p *plan) runOrder(r *run, index int) *history {
	pauses := p.mode == anyOrder && rand.N(2) == 0
	var unfinished []<-chan struct{}
	for _, i := range p.orders[index] {
		if !r.progress().holds(p.prior(i)) {
			break
		}
		if pauses && rand.N(3) == 0 {
			time.Sleep(randomPause(p.pause.longest()))
		}
		done := r.start([]int{i})
		unfinished = append(unfinished, done)
		if pauses && p.mayMeetNext(i) && !closesWithin(done, headStart) {
			continue
		}
		unfinished = slices.DeleteFunc(unfinished, r.await)
	}
	for _, done := range unfinished {
		if pauses { // the calls get as long as they had together
			closesWithin(done, p.pause.longest())
		}
	}
	h := r.end()
	h.order = index
	observe(h)
	r.shutDown(h)
	return h
}

// headStart is how long a call has before the next may meet it. It is less than any timeout among the arguments,
// and more than a short stall, which would overlap calls that do not wait and so excuse their bugs.
const headStart = 100 * time.Microsecond

// mayMeetNext says, now and then, that a call with a timeout is not to be waited for. Otherwise a Send
// and a Receive that both have one could never meet.
func (p *plan) mayMeetNext(i int) bool {
	hasTimeout := slices.ContainsFunc(p.method(p.calls[i].method).parameters, func(m maker) bool { return m.expires })
	return hasTimeout && p.calls[i].lane.together() && rand.N(2) == 0
}

// randomPause returns a little more than longest, or a length of any smaller magnitude.
func randomPause(longest time.Duration) time.Duration {
	const magnitudes = 16
	if rand.N(2) == 0 {
		longest >>= rand.N(magnitudes)
	}
	return longest + rand.N(longest+1)
}
