package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// none stands for an absent index.
const none = -1

// traceData is the JSON that assets/trace.js reads. Its steps are events. Every index in it is in range,
// or none where the field says so, which spares the script all checks.
type traceData struct {
	Goroutines []goroutineData `json:"goroutines,omitempty"`
	Steps      stepColumns     `json:"steps"`
	Texts      []string        `json:"texts"`
	Stacks     []stackData     `json:"stacks"`
	Frames     []frameData     `json:"frames,omitempty"`
	Files      []fileData      `json:"files,omitempty"`
	Holds      []holdData      `json:"holds,omitempty"`
	Logs       []logData       `json:"logs,omitempty"`
	Timers     []timerData     `json:"timers,omitempty"`
	Faults     []faultData     `json:"faults,omitempty"`
	Messages   []messageData   `json:"messages,omitempty"`
	// Failing, and the deciding pair First and Second, may be none.
	Failing int `json:"failing"`
	First   int `json:"first"`
	Second  int `json:"second"`
}

type goroutineData struct {
	Name    string `json:"name"`
	Path    string `json:"path"`
	Host    string `json:"host"`
	Spawn   int    `json:"spawn"`
	Culprit bool   `json:"culprit,omitempty"`
}

// stepColumns holds one array per field, which is far smaller than one object per step.
type stepColumns struct {
	Goroutine []int `json:"goroutine,omitempty"`
	Object    []int `json:"object,omitempty"`
	Stack     []int `json:"stack,omitempty"`
	// Cause is an earlier step, or none.
	Cause []int       `json:"cause,omitempty"`
	Flags []stepFlags `json:"flags,omitempty"`
	// Few steps have these: how many steps just before are left out, a timer from 1, and a select's case.
	Omitted map[int]int    `json:"omitted"`
	Timer   map[int]int    `json:"timer"`
	Case    map[int]string `json:"case"`
	// The rest are indices into traceData.Texts.
	Op    []int `json:"op,omitempty"`
	Time  []int `json:"time,omitempty"`
	Stall []int `json:"stall,omitempty"`
	Note  []int `json:"note,omitempty"`
}

// stepFlags is mirrored in assets/trace.js. It is wider than a byte so that a slice of it
// is encoded as numbers, not as base64.
type stepFlags uint16

const (
	flagPreempts stepFlags = 1 << iota
	flagBlocks
	flagEnds
	flagInterlude
	flagOutsidePast
)

type holdData struct {
	Goroutine int `json:"goroutine"`
	Object    int `json:"object"`
	From      int `json:"from"`
	// To is none if the lock is still held after the last step.
	To     int  `json:"to"`
	Shared bool `json:"shared,omitempty"`
}

type logData struct {
	Step int    `json:"step"`
	Text string `json:"text"`
}

type timerData struct {
	Name string `json:"name"`
	// Set may be none.
	Set   int `json:"set"`
	Stack int `json:"stack"`
}

type messageData struct {
	Sent     int    `json:"sent"`
	Received int    `json:"received"`
	Text     string `json:"text"`
}

func newTraceData(p Page) traceData {
	trace := &p.Trace
	events, stacks := newEvents(trace, p.Past), newStackTable(trace.Stacks, p.Source)
	data := traceData{
		Failing: events.failing(p.Failing), Faults: newFaultData(events),
		First: events.at(trace.Index(trace.Diagnosis.First)), Second: events.second(),
	}
	for i, g := range trace.Goroutines {
		name := cmp.Or(g.Name, g.Path, fmt.Sprintf("goroutine %d", i+1))
		data.Goroutines = append(data.Goroutines, goroutineData{clip(name), clip(g.Path), clip(g.Host), stacks.add(g.Spawn), slices.Contains(p.Culprits, i)})
	}
	data.addSteps(&p, events, stacks)
	for _, log := range trace.Logs {
		if at := events.at(log.Step); at != none {
			data.Logs = append(data.Logs, logData{at, validText(log.Text)})
		}
	}
	for _, h := range validHolds(trace) {
		data.Holds = append(data.Holds, holdData{h.Goroutine, h.Object, events.at(h.From), events.at(h.To), h.Shared})
	}
	for _, timer := range trace.Timers {
		data.Timers = append(data.Timers, timerData{timer.String(), events.at(timer.Set), stacks.add(timer.Stack)})
	}
	for _, m := range trace.Messages {
		if sent, received := events.at(m.Sent), events.at(m.Received); sent != none && received != none {
			data.Messages = append(data.Messages, messageData{sent, received, clip(m.Text)})
		}
	}
	data.Stacks, data.Frames, data.Files = stacks.stacks, stacks.frames.values, stacks.files
	return data
}

func (d *traceData) addSteps(p *Page, events *events, stacks *stackTable) {
	var texts table[string]
	texts.add("")
	c, omitted := &d.Steps, 0
	c.Omitted, c.Timer, c.Case = map[int]int{}, map[int]int{}, map[int]string{}
	for i, e := range events.all {
		goroutine := e.Goroutine
		if !inRange(goroutine, p.Trace.Goroutines) {
			// All such steps share one extra lane.
			goroutine = len(p.Trace.Goroutines)
			d.Goroutines = append(d.Goroutines[:goroutine], goroutineData{Name: "unknown"})
		}
		c.add(e, goroutine, stacks.add(e.Stack), &texts)
		if e.Omitted > omitted {
			c.Omitted[i], omitted = e.Omitted-omitted, e.Omitted
		}
		if inRange(e.Timer-1, p.Trace.Timers) {
			c.Timer[i] = e.Timer
		}
		if taken := p.Cases[e.step]; taken != "" && !e.interlude {
			c.Case[i] = clip(taken)
		}
	}
	d.Texts = texts.values
}

func (c *stepColumns) add(e *event, goroutine, stack int, texts *table[string]) {
	stall, cause := "", none
	if e.Stall > 0 {
		stall = time.Duration(e.Stall).String()
	}
	if e.cause != nil {
		cause = e.cause.index
	}
	c.Goroutine = append(c.Goroutine, goroutine)
	c.Object = append(c.Object, e.Object)
	c.Stack = append(c.Stack, stack)
	c.Cause = append(c.Cause, cause)
	c.Flags = append(c.Flags, e.flags())
	c.Op = append(c.Op, texts.add(e.opName()))
	c.Time = append(c.Time, texts.add(time.Duration(e.Time).String()))
	c.Stall = append(c.Stall, texts.add(stall))
	c.Note = append(c.Note, texts.add(validText(e.Note)))
}

func (e *event) flags() stepFlags {
	return flagPreempts.when(e.Preempts) | flagBlocks.when(e.Blocks) | flagEnds.when(e.Ends) |
		flagInterlude.when(e.interlude) | flagOutsidePast.when(!e.inPast)
}

func (f stepFlags) when(set bool) stepFlags {
	if set {
		return f
	}
	return 0
}

func (e *event) opName() string {
	switch {
	case e.Op >= abi.OpCount:
		return "unknown"
	case e.late:
		return "after go"
	}
	return model.OpName(e.Op)
}

func inRange[T any](index int, list []T) bool { return index >= 0 && index < len(list) }

// table numbers distinct values in the order in which they are first added.
type table[T comparable] struct {
	values  []T
	indices map[T]int
}

func (t *table[T]) add(value T) int {
	index, known := t.indices[value]
	if !known {
		if t.indices == nil {
			t.indices = map[T]int{}
		}
		index = len(t.values)
		t.indices[value] = index
		t.values = append(t.values, value)
	}
	return index
}
