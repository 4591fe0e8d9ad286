package methods

// What the leader and its workers tell each other. Recordings and seed lines hold inputs, so those are
// short, and a change to their layout needs a new inputFormat.

import (
	"encoding/binary"
	"errors"
	"slices"
)

const inputFormat = 1

// mode is a way to run a scenario.
type mode uint8

const (
	together   mode = iota
	everyOrder      // in one run, with no time between the calls
	anyOrder        // one in each run, with pauses
)

// input is what a run is to do.
type input struct {
	mode mode
	scenario
	// charge, if set, is what makes a run of mode together fail.
	charge *history
	// gap, if set, names the cause of the wrong result that is charged.
	gap string
	// These are for anyOrder: the indexes of the orders to pick from, and how long a pause may be.
	among []int
	pause span
}

type encoder []byte

func (e *encoder) number(n int) { *e = binary.AppendUvarint(*e, uint64(n)) }

func (e *encoder) text(s string) {
	e.number(len(s))
	*e = append(*e, s...)
}

func (e *encoder) flag(on bool) {
	if on {
		e.number(1)
	} else {
		e.number(0)
	}
}

func (in *input) encode() []byte {
	var e encoder
	e.number(inputFormat)
	e.number(int(in.mode))
	e.number(in.palette)
	e.number(len(in.calls))
	for _, c := range in.calls {
		e.number(int(c.lane))
		e.text(c.method)
		e.text(string(c.choices))
	}
	e.number(len(in.among))
	for _, index := range in.among {
		e.number(index)
	}
	e.number(int(in.pause))
	e.flag(in.charge != nil)
	if in.charge != nil {
		e = append(e, in.charge.encode()...)
	}
	if in.gap != "" {
		e.text(in.gap)
	}
	return e
}

func (h *history) encode() []byte {
	var e encoder
	e.number(int(h.lasted)) // first, so that sorting puts the quickest runs first
	e.number(h.order)
	e.text(h.panic)
	e.flag(h.busy)
	e.number(len(h.fates))
	for _, f := range h.fates {
		e.number(int(f.state))
		e.number(int(f.follows))
		e.number(len(f.results))
		for _, d := range f.results {
			e.number(int(d.exact))
			e.number(int(d.exact ^ d.loose)) // usually 0
		}
	}
	return e
}

// decoder returns zeros once it has met something wrong.
type decoder struct {
	left []byte
	bad  bool
}

// upTo reads a number that may not exceed most.
func (d *decoder) upTo(most int) int {
	n, size := binary.Uvarint(d.left)
	if d.bad = d.bad || size <= 0 || n > uint64(most); d.bad {
		return 0
	}
	d.left = d.left[size:]
	return int(n)
}

const (
	anyNumber   = 1<<32 - 1
	longestSpan = 24 // some nine years
)

func (d *decoder) text() string {
	length := d.upTo(len(d.left) - 1)
	length = min(length, len(d.left))
	text := string(d.left[:length])
	d.left = d.left[length:]
	return text
}

var errInput = errors.New("the input is not one of prop.Linearizable or prop.Safe, as this version writes them")

func decodeInput(encoded []byte) (*input, error) {
	d := &decoder{left: encoded}
	if d.upTo(anyNumber) != inputFormat {
		return nil, errInput
	}
	in := &input{mode: mode(d.upTo(int(anyOrder)))}
	in.palette = d.upTo(anyNumber)
	for range d.upTo(mostCalls) {
		c := call{lane: lane(d.upTo(int(after))), method: d.text(), choices: []byte(d.text())}
		d.bad = d.bad || slices.ContainsFunc(c.choices, func(choice byte) bool { return choice >= choices })
		in.calls = append(in.calls, c)
	}
	for range d.upTo(len(d.left)) {
		in.among = append(in.among, d.upTo(anyNumber))
	}
	in.pause = span(d.upTo(longestSpan))
	if d.upTo(1) == 1 {
		in.charge = d.history()
		d.bad = d.bad || len(in.charge.fates) != len(in.calls)
	}
	if len(d.left) > 0 {
		in.gap = d.text()
		d.bad = d.bad || in.gap == "" || in.charge == nil
	}
	if d.bad || len(d.left) > 0 {
		return nil, errInput
	}
	return in, nil
}

func (d *decoder) history() *history {
	h := &history{lasted: span(d.upTo(longestSpan)), order: d.upTo(anyNumber), panic: d.text(), busy: d.upTo(1) == 1}
	for range d.upTo(mostCalls) {
		f := fate{state: state(d.upTo(int(panicked))), follows: set(d.upTo(1<<mostCalls - 1))}
		for range d.upTo(len(d.left)) {
			exact := uint32(d.upTo(anyNumber))
			f.results = append(f.results, digest{exact, exact ^ uint32(d.upTo(anyNumber))})
		}
		h.fates = append(h.fates, f)
	}
	return h
}

// These begin the values that a run observes, which the type under test may do too.
const (
	historyMark = "\x00history "
	sampleMark  = "\x00samples "
	// shutDownMark says that the value has a method that shuts it down.
	shutDownMark = "\x00shuts down"
	// reuseMark says that the value is one that an earlier order has had.
	reuseMark = "\x00reused"
)
