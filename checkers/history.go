package checkers

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"testing"
	"text/tabwriter"
)

// Model says how an object behaves when it is used by one goroutine at a time. S is its state, I the
// input of an operation, and O the output.
//
// Its functions must not wait, nor change their arguments.
type Model[S, I any, O comparable] struct {
	// Init is the state at the start.
	Init S
	// Step returns the state after an operation, and the one output that is right for it.
	Step func(state S, input I) (next S, output O)
	// Equal speeds up long histories, and may be nil. The default is == for states that allow it.
	Equal func(a, b S) bool
}

// History checks that operations are linearizable: that a [Model] gives the same outputs if each
// takes effect at some instant between its beginning and its end.
//
// That can take more orders than anyone could try, so the check has a budget. It is counted in calls
// of the model, and is the same on every machine. Past it the answer is unknown, which fails no test:
// racerepro test calls the test inconclusive, and go test has it in the log. Fewer operations that
// overlap, or an Equal in the model, bring an answer within reach.
type History[I any, O comparable] struct {
	books  books
	decide func([]operation[I, O], precedence[I, O], *work) verdict
	// simplify returns an easier history with the same verdict, and what is known of its order, if anything.
	simplify func([]operation[I, O]) ([]operation[I, O], precedence[I, O])
	// describe words an operation, and related says whether two can affect each other.
	describe func(*valuePrinter, operation[I, O]) (call, output string)
	related  func(a, b I) bool

	// clock ticks at each beginning and end, since porcupine takes equal times as concurrent.
	clock      int64
	operations []operation[I, O]
}

type operation[I any, O comparable] struct {
	witness
	input        I
	output       O
	began, ended int64
}

// never is when a pending operation ends. It may take effect at any time, or not at all.
const never = math.MaxInt64

func (op operation[I, O]) pending() bool { return op.ended == never }

// NewHistory returns an empty History, which is checked against model when the test ends.
func NewHistory[S, I any, O comparable](t testing.TB, model Model[S, I, O]) *History[I, O] {
	t.Helper()
	if model.Step == nil {
		panic("checkers.NewHistory: the model has no Step")
	}
	h := &History[I, O]{
		books: books{t: t}, decide: model.decide,
		simplify: func(all []operation[I, O]) ([]operation[I, O], precedence[I, O]) { return all, nil },
		describe: describePlainly[I, O], related: func(_, _ I) bool { return true },
	}
	h.books.judgeAtEnd(h.audit)
	return h
}

// Begin notes that an operation is about to start. Call end once, when it has returned. If end is
// never called, as suits one that timed out, the operation may or may not have taken effect.
func (h *History[I, O]) Begin(input I) (end func(output O)) { return h.begin(input, caller()) }

func (h *History[I, O]) begin(input I, w witness) (end func(output O)) {
	var index int
	h.books.update(func() {
		h.clock++
		index = len(h.operations)
		h.operations = append(h.operations, operation[I, O]{witness: w, input: input, began: h.clock, ended: never})
	})
	return func(output O) {
		problem := ""
		h.books.update(func() {
			if op := &h.operations[index]; op.pending() {
				h.clock++
				op.output, op.ended = output, h.clock
			} else {
				problem = fmt.Sprintf("the operation begun by %v is ended twice", op.witness)
			}
		})
		if problem != "" {
			h.books.t.Helper()
			h.books.t.Error(problem)
		}
	}
}

func (h *History[I, O]) audit() (problem, doubt string) {
	spare := reserve
	for rest := h.operations; len(rest) > 0; {
		var group, others []operation[I, O]
		for i, op := range rest {
			if i == 0 || h.related(rest[0].input, op.input) {
				group = append(group, op)
			} else {
				others = append(others, op)
			}
		}
		switch h.check(group, &spare) {
		case notLinearizable:
			return h.explain(group), ""
		case unknown:
			doubt = cmp.Or(doubt, "linearizability is unknown: the history that begins at "+group[0].line()+
				" has too many possible orders to try; let fewer operations overlap")
		}
		rest = others
	}
	return "", doubt
}

func (h *History[I, O]) check(operations []operation[I, O], spare *work) verdict {
	operations, forced := h.simplify(operations)
	return h.decide(operations, forced, spare)
}

// explain tells the history up to the first output that no order is known to account for.
func (h *History[I, O]) explain(operations []operation[I, O]) string {
	completed := slices.DeleteFunc(slices.Clone(operations), operation[I, O].pending)
	slices.SortFunc(completed, func(a, b operation[I, O]) int { return cmp.Compare(a.ended, b.ended) })
	spare := reserve
	// The whole history needs no second check.
	culprit := completed[sort.Search(len(completed)-1, func(i int) bool {
		return h.check(asOf(completed[i].ended, operations), &spare) == notLinearizable
	})]
	operations = asOf(culprit.ended, operations)

	var text strings.Builder
	var values valuePrinter
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	// Writing to a strings.Builder cannot fail.
	_, _ = fmt.Fprintf(table, "not linearizable: no order of the operations explains %s, by %v", h.phrase(&values, culprit), culprit.witness)
	for _, op := range operations {
		span := fmt.Sprintf("%d-%d", op.began, op.ended)
		if op.pending() {
			span = fmt.Sprintf("%d-?", op.began)
		}
		_, _ = fmt.Fprintf(table, "\ntime %s\t%s\t%s\t%s", span, op.goroutine, op.line(), h.phrase(&values, op))
	}
	_ = table.Flush()
	return text.String()
}

// asOf returns the history as it stood at an earlier time.
func asOf[I any, O comparable](time int64, operations []operation[I, O]) []operation[I, O] {
	var then []operation[I, O]
	for _, op := range operations {
		if op.ended > time {
			op.ended = never
		}
		if op.began <= time {
			then = append(then, op)
		}
	}
	return then
}

func (h *History[I, O]) phrase(values *valuePrinter, op operation[I, O]) string {
	call, output := h.describe(values, op)
	if op.pending() || output == "" {
		return call
	}
	return call + " = " + output
}

func describePlainly[I any, O comparable](values *valuePrinter, op operation[I, O]) (call, output string) {
	return values.print(op.input), values.print(op.output)
}
