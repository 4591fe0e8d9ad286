package methods

// Copying what a method returns.
//
// A result is written out as text the moment that its call returns, so later changes to it do not count,
// and two results are equal if their texts are. Pointers are followed, but not into what is still part
// of the type: a struct with a lock, an atomic or a channel in it, or one behind an unexported field.
// An *Item with a mutex is only "&Item{...}", while a *Point is "&Point{X: 1, Y: 2}".

import (
	"fmt"
	"hash/fnv"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// digest stands for a result. The zero digest stands for any.
type digest struct {
	// exact hashes its text. loose leaves out the parts that often vary: the order of slices, and times and
	// durations within it. A digest with only that stands for any result which differs in no more.
	exact, loose uint32
}

func digestOf(v reflect.Value) digest {
	w := writer{typed: true}
	d := digest{exact: hashOf(w.write(v, 0))}
	d.loose = d.exact
	if w.metList || w.metClock {
		w.loose = true
		d.loose = hashOf(w.write(v, 0))
	}
	return d
}

// hashOf never returns 0.
func hashOf(text string) uint32 {
	h := fnv.New32a()
	_, _ = h.Write([]byte(text)) // a hash cannot fail
	return max(h.Sum32(), 1)
}

// literal returns a value as Go code, as far as code can make it.
func literal(n *names, v reflect.Value) string { return (&writer{names: n}).write(v, 0) }

type writer struct {
	// names spells types. Without it they are left out.
	names *names
	// typed tells int(1) from int64(1) inside an interface, and loose writes what a loose digest hashes.
	typed, loose      bool
	metList, metClock bool
	// hidden says that the value in hand was reached through an unexported field.
	hidden bool
	// followed holds the pointers that lead to it.
	followed []reflect.Value
}

// deepest ends the walk of a long chain, or of a slice or a map that holds itself.
const deepest = 12

const elided = "{...}"

func (w *writer) name(t reflect.Type) string {
	if w.names == nil {
		return ""
	}
	return w.names.of(t)
}

func (w *writer) write(v reflect.Value, depth int) string {
	clock := depth > 0 && isClock(v.Type())
	w.metClock = w.metClock || clock
	switch {
	case isNil(v):
		return "nil"
	case depth > deepest || clock && w.loose:
		return elided
	case v.Kind() == reflect.Interface && w.typed:
		return v.Elem().Type().String() + " " + w.write(v.Elem(), depth+1)
	case v.Kind() == reflect.Interface:
		return w.write(v.Elem(), depth+1)
	case v.Kind() == reflect.Pointer && isLive(v.Type().Elem()): // even its Error may wait for a lock
		return "&" + w.name(v.Type().Elem()) + elided
	case v.Type().Implements(reflect.TypeFor[error]()):
		return "errors.New(" + strconv.Quote(withoutAddresses(fmt.Sprint(v.Interface()))) + ")"
	case v.Type() == reflect.TypeFor[time.Time]():
		return writeTime(v.Interface().(time.Time))
	}
	switch v.Kind() {
	case reflect.Bool:
		return strconv.FormatBool(v.Bool())
	case reflect.String:
		return strconv.Quote(v.String())
	case reflect.Float32, reflect.Float64:
		return fmt.Sprint(v.Float())
	case reflect.Complex64, reflect.Complex128:
		return fmt.Sprint(v.Complex())
	case reflect.Pointer:
		return w.pointer(v, depth)
	case reflect.Slice, reflect.Array:
		return w.list(v, depth)
	case reflect.Map:
		return w.entries(v, depth)
	case reflect.Struct:
		return w.fields(v, depth)
	case reflect.Chan, reflect.Func, reflect.UnsafePointer:
		return w.name(v.Type()) + elided
	}
	if v.CanInt() {
		return strconv.FormatInt(v.Int(), 10)
	}
	return strconv.FormatUint(v.Uint(), 10)
}

func isClock(t reflect.Type) bool {
	return t == reflect.TypeFor[time.Time]() || t == reflect.TypeFor[time.Duration]()
}

func isNil(v reflect.Value) bool { return canBeNil(v.Type()) && v.IsNil() }

func canBeNil(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Chan, reflect.Func, reflect.Interface, reflect.UnsafePointer:
		return true
	}
	return false
}

func writeTime(t time.Time) string {
	if t.IsZero() {
		return "time.Time{}"
	}
	return fmt.Sprintf("time.Unix(%d, %d)", t.Unix(), t.Nanosecond())
}

var address = regexp.MustCompile(`\b0x[0-9a-f]{6,}\b`)

func withoutAddresses(text string) string { return address.ReplaceAllString(text, "0x...") }

func (w *writer) pointer(v reflect.Value, depth int) string {
	target := v.Type().Elem()
	if w.hidden && target.Kind() == reflect.Struct || slices.ContainsFunc(w.followed, v.Equal) {
		return "&" + w.name(target) + elided
	}
	w.followed = append(w.followed, v)
	defer func() { w.followed = w.followed[:len(w.followed)-1] }()
	if target.Kind() == reflect.Struct {
		return "&" + w.write(v.Elem(), depth+1)
	}
	return "new(" + w.name(target) + "(" + w.write(v.Elem(), depth+1) + "))"
}

// isLive reports whether values of t are made for several goroutines to change.
func isLive(t reflect.Type) bool {
	switch {
	case t.PkgPath() == "sync" || t.PkgPath() == "sync/atomic" || t.Kind() == reflect.Chan:
		return true
	case t.Kind() != reflect.Struct:
		return false
	}
	for field := range t.Fields() {
		part := field.Type
		if isLive(part) || part.Kind() == reflect.Pointer && part.Elem().PkgPath() == "sync" {
			return true
		}
	}
	return false
}

func (w *writer) list(v reflect.Value, depth int) string {
	if v.Type() == reflect.TypeFor[[]byte]() {
		return "[]byte(" + strconv.Quote(string(v.Bytes())) + ")"
	}
	w.metList = true
	parts := make([]string, v.Len())
	for i := range parts {
		parts[i] = w.write(v.Index(i), depth+1)
	}
	if w.loose {
		slices.Sort(parts)
	}
	return w.braces(v, parts)
}

func (w *writer) entries(v reflect.Value, depth int) string {
	var parts []string
	for key, value := range v.Seq2() {
		parts = append(parts, w.write(key, depth+1)+": "+w.write(value, depth+1))
	}
	slices.Sort(parts)
	return w.braces(v, parts)
}

func (w *writer) fields(v reflect.Value, depth int) string {
	if !v.CanAddr() {
		copied := reflect.New(v.Type()).Elem()
		copied.Set(v)
		v = copied
	}
	var parts []string
	hidden := w.hidden
	for field, value := range v.Fields() {
		if field.Name != "_" {
			w.hidden = hidden || !field.IsExported()
			parts = append(parts, field.Name+": "+w.write(unlocked(value), depth+1))
		}
	}
	w.hidden = hidden
	return w.braces(v, parts)
}

func (w *writer) braces(v reflect.Value, parts []string) string {
	return w.name(v.Type()) + "{" + strings.Join(parts, ", ") + "}"
}

// longestIteration ends an iterator that would not.
const longestIteration = 100

// drained returns what an iterator yields, since that is its value. It returns any other result as it is.
func drained(v reflect.Value) reflect.Value {
	if !isIterator(v.Type()) || v.IsNil() {
		return v
	}
	items := []any{}
	v.Call([]reflect.Value{reflect.MakeFunc(v.Type().In(0), func(parts []reflect.Value) []reflect.Value {
		if len(parts) == 1 {
			items = append(items, parts[0].Interface())
		} else {
			items = append(items, struct{ Key, Value any }{parts[0].Interface(), parts[1].Interface()})
		}
		return []reflect.Value{reflect.ValueOf(len(items) < longestIteration)}
	})})
	return reflect.ValueOf(items)
}

func isIterator(t reflect.Type) bool { return t.Kind() == reflect.Func && (t.CanSeq() || t.CanSeq2()) }
