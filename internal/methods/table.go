package methods

// Showing calls and their results.

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// sample is one result of the failing run.
type sample struct {
	Text string
	// Type declares a variable that can hold it, with the packages in Imports.
	Type    string
	Imports map[string]string
	// Test is a condition that is true of it, in which the variable is placeholder. It may be empty.
	Test string
}

// placeholder cannot occur in a quoted string.
const placeholder = "\x01"

func (s *Subject) sample(v reflect.Value, declared reflect.Type) sample {
	w := writer{names: s.names()}
	result, n := sample{Text: w.write(v, 0), Type: "any"}, s.names()
	if isIterator(declared) {
		return result
	}
	typed := n.canName(declared)
	if typed {
		result.Type, result.Imports = n.of(declared), n.imports
	}
	prints := func(expression string, v reflect.Value) string {
		text := fmt.Sprint(v.Interface())
		if address.MatchString(text) {
			return ""
		}
		return "fmt.Sprint(" + expression + ") == " + strconv.Quote(text)
	}
	switch kind := declared.Kind(); {
	case typed && kind == reflect.Bool && v.Bool():
		result.Test = placeholder
	case typed && kind == reflect.Bool:
		result.Test = "!" + placeholder
	case typed && (isNil(v) || !declared.Implements(reflect.TypeFor[error]()) && (kind == reflect.String || v.CanInt() || v.CanUint())):
		result.Test = placeholder + " == " + result.Text
	case strings.Contains(result.Text, elided): // to print it might take a lock
		if typed && canBeNil(declared) {
			result.Test = placeholder + " != nil"
		}
	case w.metClock: // it would print differently in each run
		if typed {
			result.Test = testOfFields(v)
		}
	case typed && kind == reflect.Pointer && declared.Elem().Kind() != reflect.Struct:
		result.Test = strings.TrimSuffix(placeholder+" != nil && "+prints("*"+placeholder, v.Elem()), " && ")
	default:
		result.Test = prints(placeholder, v)
	}
	return result
}

// testOfFields returns a condition on the exported booleans, integers and strings in a struct, or "".
func testOfFields(v reflect.Value) string {
	fields := reflect.Indirect(v)
	if fields.Kind() != reflect.Struct {
		return ""
	}
	var tests []string
	for field, value := range fields.Fields() {
		simple := value.Kind() == reflect.Bool || value.Kind() == reflect.String || value.CanInt() || value.CanUint()
		if field.IsExported() && simple && !isClock(field.Type) && !field.Type.Implements(reflect.TypeFor[error]()) {
			tests = append(tests, placeholder+"."+field.Name+" == "+literal(nil, value))
		}
	}
	if len(tests) > 0 && v.Kind() == reflect.Pointer {
		tests = slices.Insert(tests, 0, placeholder+" != nil")
	}
	return strings.Join(tests, " && ")
}

// table lists the calls, and what became of them if h is set.
func (s *Subject) table(sc scenario, h *history, samples [][]sample) string {
	const longestCell = 100
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(goroutine, call, result string) {
		if h == nil {
			result = ""
		}
		_, _ = fmt.Fprintf(columns, "%s\t%.*s\t%.*s\n", goroutine, longestCell, call, longestCell, result) // it is all in memory
	}
	row("goroutine", "call", "result")
	for i, c := range sc.calls {
		result := ""
		if h != nil {
			result = describeFate(h, h.fates[i].state, samples[i])
		}
		row(c.lane.String(), s.source(s.names(), c, sc.palette), result)
	}
	_ = columns.Flush()
	return text.String()
}

func describeFate(h *history, s state, samples []sample) string {
	switch {
	case s == notMade:
		return "(not made)"
	case s == panicked:
		return "(panics)"
	case s == waiting && h.panic != "":
		return "(under way)"
	case s == waiting:
		return "(never returns)"
	}
	var results []string
	for _, each := range samples {
		results = append(results, each.Text)
	}
	return strings.Join(results, ", ")
}

// remarks say what a table cannot.
func (s *Subject) remarks(sc scenario, charge *history) (text string) {
	whose := func(i int) string { return sc.calls[i].lane.String() + "'s " + sc.calls[i].method }
	for i := range sc.calls {
		for _, j := range charge.awaited(sc, i) {
			text += whose(i) + " began after " + whose(j) + " had returned\n"
		}
	}
	if charge.panic == "" && charge.all(waiting) != 0 && !sc.sequential() {
		text += "no order of these calls, made one at a time, ends like this\n"
	}
	return text
}

// awaited returns the other goroutines' calls that the charge needs to have returned before call i began.
func (h *history) awaited(sc scenario, i int) (calls []int) {
	for j := range sc.calls {
		if h.panic == "" && (h.fates[i].follows &^ sc.prior(i)).has(j) {
			calls = append(calls, j)
		}
	}
	return calls
}
