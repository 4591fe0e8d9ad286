package timeline

import (
	"cmp"
	"fmt"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// none stands for an absent index.
const none = -1

// traceData is the JSON that assets/trace.js reads. Every index in it is in range, or none where
// the field says so, which spares the script all checks.
type traceData struct {
	Goroutines []goroutineData `json:"goroutines,omitempty"`
	Steps      stepColumns     `json:"steps"`
	Texts      []string        `json:"texts"`
	Stacks     []stackData     `json:"stacks"`
	Frames     []frameData     `json:"frames,omitempty"`
	Files      []fileData      `json:"files,omitempty"`
	Holds      []holdData      `json:"holds,omitempty"`
	Logs       []logData       `json:"logs,omitempty"`
	// Failing may be none.
	Failing int `json:"failing"`
	Omitted int `json:"omitted"`
}

type goroutineData struct {
	Name  string `json:"name"`
	Path  string `json:"path"`
	Spawn int    `json:"spawn"`
}

// stepColumns holds one array per field, which is far smaller than one object per step.
type stepColumns struct {
	Goroutine []int `json:"goroutine,omitempty"`
	Object    []int `json:"object,omitempty"`
	Stack     []int `json:"stack,omitempty"`
	// Cause is an earlier step, or none.
	Cause []int       `json:"cause,omitempty"`
	Flags []stepFlags `json:"flags,omitempty"`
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

func newTraceData(p Page) traceData {
	trace := p.Trace
	stacks := newStackTable(trace.Stacks, p.Source)
	var texts table[string]
	data := traceData{Failing: none}
	if inRange(p.Failing, trace.Steps) {
		data.Failing = p.Failing
	}
	for i, g := range trace.Goroutines {
		name := cmp.Or(g.Name, g.Path, fmt.Sprintf("goroutine %d", i+1))
		data.Goroutines = append(data.Goroutines, goroutineData{clip(name), clip(g.Path), stacks.add(g.Spawn)})
	}
	texts.add("")
	for i, step := range trace.Steps {
		if !inRange(step.Goroutine, trace.Goroutines) {
			// All such steps share one extra lane.
			step.Goroutine = len(trace.Goroutines)
			data.Goroutines = append(data.Goroutines[:step.Goroutine], goroutineData{Name: "unknown"})
		}
		if !inRange(step.Cause, trace.Steps[:i]) {
			step.Cause = none
		}
		step.Stack = stacks.add(step.Stack)
		data.Steps.add(step, &texts)
	}
	for _, log := range trace.Logs {
		if inRange(log.Step, trace.Steps) {
			data.Logs = append(data.Logs, logData{log.Step, validText(log.Text)})
		}
	}
	data.Holds = drawableHolds(trace)
	data.Texts = texts.values
	data.Stacks, data.Frames, data.Files = stacks.stacks, stacks.frames.values, stacks.files
	return data
}

func (c *stepColumns) add(step model.Step, texts *table[string]) {
	stall := ""
	if step.Stall > 0 {
		stall = time.Duration(step.Stall).String()
	}
	c.Goroutine = append(c.Goroutine, step.Goroutine)
	c.Object = append(c.Object, step.Object)
	c.Stack = append(c.Stack, step.Stack)
	c.Cause = append(c.Cause, step.Cause)
	c.Flags = append(c.Flags, flagsOf(step))
	c.Op = append(c.Op, texts.add(opName(step.Op)))
	c.Time = append(c.Time, texts.add(time.Duration(step.Time).String()))
	c.Stall = append(c.Stall, texts.add(stall))
	c.Note = append(c.Note, texts.add(validText(step.Note)))
}

func flagsOf(step model.Step) stepFlags {
	var flags stepFlags
	if step.Preempts {
		flags |= flagPreempts
	}
	if step.Blocks {
		flags |= flagBlocks
	}
	if step.Ends {
		flags |= flagEnds
	}
	return flags
}

func opName(op abi.Op) string {
	if op >= abi.OpCount {
		return "unknown"
	}
	return model.OpName(op)
}

func drawableHolds(trace model.Trace) []holdData {
	var holds []holdData
	for _, hold := range trace.Holds {
		if !inRange(hold.Goroutine, trace.Goroutines) || !inRange(hold.From, trace.Steps) {
			continue
		}
		if hold.To < hold.From || hold.To >= len(trace.Steps) {
			hold.To = none
		}
		holds = append(holds, holdData(hold))
	}
	return holds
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
