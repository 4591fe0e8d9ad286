package methods

// The values that methods are called with. Each type has only three, so that calls often meet on one key.

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// choices is how many values a type has.
const choices = 3

// pick says which value to make.
type pick struct {
	choice int
	// palette varies the values of the user's generators from one scenario to the next.
	palette int
}

// next returns the pick of the value that comes n after this one.
func (p pick) next(n int) pick { return pick{(p.choice + n) % choices, p.palette} }

// maker makes the values of one type. Each is fresh, since a method may change it.
type maker struct {
	value  func(pick) reflect.Value
	source func(*names, pick) string
	// expires says that a value may limit how long a call waits.
	expires bool
}

// factory finds the maker for a type.
type factory struct {
	custom Generators
	// home is the test's package, the only one whose structs may have their unexported fields set.
	home string
	// within holds the types whose parts are being made, to which a recursive type comes back.
	within []reflect.Type
}

// parameter is for a method's own parameters. A variadic one gets one value, two or none.
func (f factory) parameter(t reflect.Type, variadic bool) (maker, bool) {
	if !variadic || f.custom[t] != nil {
		m, ok := f.of(t)
		if ok && variadic {
			whole := m.source
			m.source = func(n *names, p pick) string { return whole(n, p) + "..." }
		}
		return m, ok
	}
	element, ok := f.of(t.Elem())
	if !ok || t.Elem().Kind() == reflect.Func && f.custom[t.Elem()] == nil { // options, most likely
		return maker{value: func(pick) reflect.Value { return reflect.Zero(t) }, source: func(*names, pick) string { return "" }}, true
	}
	m := sliceOf(t, element, [choices]int{1, 2, 0})
	m.source = func(n *names, p pick) string { return element.list(n, p, m.value(p).Len()) }
	return m, true
}

func (f factory) of(t reflect.Type) (maker, bool) {
	if generate := f.custom[t]; generate != nil {
		value := func(p pick) reflect.Value { return generate(p.palette*choices + p.choice) }
		return maker{value: value, source: func(n *names, p pick) string { return literal(n, value(p)) }}, true
	}
	if m, ok := wellKnown(t); ok {
		return m, true
	}
	if slices.Contains(f.within, t) {
		return maker{}, false
	}
	f.within = append(slices.Clip(f.within), t)
	switch t.Kind() {
	case reflect.Bool:
		return constants(t, true, false, true), true
	case reflect.String:
		return constants(t, "a", "b", "c"), true
	case reflect.Float32, reflect.Float64:
		return constants(t, 1.0, 2.0, 0.5), true
	case reflect.Complex64, reflect.Complex128:
		return constants(t, 1+0i, 2+0i, 1i), true
	case reflect.Interface:
		return constants(t, 1, 2, "a"), t.NumMethod() == 0
	case reflect.Slice, reflect.Array, reflect.Pointer, reflect.Map:
		return f.container(t)
	case reflect.Struct:
		return f.structure(t)
	case reflect.Func:
		return f.callback(t)
	case reflect.Chan, reflect.UnsafePointer:
		return maker{}, false
	}
	if t.PkgPath() != "" { // a named integer is usually an enumeration, which begins at 0
		return constants(t, 0, 1, 2), true
	}
	return constants(t, 1, 2, 3), true
}

// constants makes a type's values by converting three of another.
func constants(t reflect.Type, first, second, third any) maker {
	values := [choices]any{first, second, third}
	return maker{
		value:  func(p pick) reflect.Value { return reflect.ValueOf(values[p.choice]).Convert(t) },
		source: func(_ *names, p pick) string { return fmt.Sprintf("%#v", values[p.choice]) },
	}
}

// listed makes the values of T. A test to paste imports whichever of context, errors and time it needs.
func listed[T any](sources [choices]string, value func(choice int) T) maker {
	return maker{
		value:  func(p pick) reflect.Value { return reflect.ValueOf(new(value(p.choice))).Elem() },
		source: func(_ *names, p pick) string { return sources[p.choice] },
	}
}

func wellKnown(t reflect.Type) (m maker, ok bool) {
	switch t {
	case reflect.TypeFor[time.Duration]():
		m = listed([choices]string{"time.Hour", "time.Millisecond", "time.Second"}, func(choice int) time.Duration {
			return [choices]time.Duration{time.Hour, time.Millisecond, time.Second}[choice]
		})
		m.expires = true
	case reflect.TypeFor[context.Context]():
		m = listed([choices]string{"context.Background()", withTimeout + "(time.Millisecond)", withTimeout + "(0)"}, newContext)
		m.expires = true
	case reflect.TypeFor[time.Time]():
		m = listed([choices]string{"time.Unix(1, 0)", "time.Unix(2, 0)", "time.Unix(1<<32, 0)"}, func(choice int) time.Time {
			return time.Unix([choices]int64{1, 2, 1 << 32}[choice], 0)
		})
	case reflect.TypeFor[error]():
		m = listed([choices]string{"nil", `errors.New("failed")`, "nil"}, func(choice int) error {
			return [choices]error{1: errFailed}[choice]
		})
	case reflect.TypeFor[[]byte]():
		m = listed([choices]string{`[]byte("a")`, `[]byte("b")`, `[]byte("cd")`}, func(choice int) []byte {
			return []byte([choices]string{"a", "b", "cd"}[choice])
		})
	default:
		return m, false
	}
	return m, true
}

var errFailed = errors.New("failed")

// withTimeout stands for a context in a table. A test to paste declares a function of this name.
const withTimeout = "withTimeout"

// newContext returns one that never ends, one that ends in a millisecond, or one that has ended.
func newContext(choice int) context.Context {
	if choice == 0 {
		return context.Background()
	}
	ctx, cancel := context.WithTimeout(context.Background(), [choices]time.Duration{1: time.Millisecond}[choice])
	_ = cancel // its timer ends with the run
	return ctx
}

// list returns the sources of count values in a row.
func (m maker) list(n *names, p pick, count int) string {
	var sources []string
	for i := range count {
		sources = append(sources, m.source(n, p.next(i)))
	}
	return strings.Join(sources, ", ")
}

func (f factory) container(t reflect.Type) (maker, bool) {
	element, ok := f.of(t.Elem())
	if !ok {
		return maker{}, false
	}
	switch t.Kind() {
	case reflect.Slice:
		return sliceOf(t, element, [choices]int{1, 1, 2}), true
	case reflect.Array:
		return arrayOf(t, element), true
	case reflect.Pointer:
		return pointerTo(t, element), true
	}
	key, ok := f.of(t.Key())
	return mapOf(t, key, element), ok
}

func sliceOf(t reflect.Type, element maker, lengths [choices]int) maker {
	return maker{
		value: func(p pick) reflect.Value {
			slice := reflect.MakeSlice(t, lengths[p.choice], lengths[p.choice])
			for i := range slice.Len() {
				slice.Index(i).Set(element.value(p.next(i)))
			}
			return slice
		},
		source: func(n *names, p pick) string { return n.of(t) + "{" + element.list(n, p, lengths[p.choice]) + "}" },
	}
}

// arrayOf sets only the first element.
func arrayOf(t reflect.Type, element maker) maker {
	return maker{
		value: func(p pick) reflect.Value {
			array := reflect.New(t).Elem()
			if t.Len() > 0 {
				array.Index(0).Set(element.value(p))
			}
			return array
		},
		source: func(n *names, p pick) string { return n.of(t) + "{" + element.list(n, p, min(t.Len(), 1)) + "}" },
	}
}

func pointerTo(t reflect.Type, element maker) maker {
	return maker{
		value: func(p pick) reflect.Value {
			pointer := reflect.New(t.Elem())
			pointer.Elem().Set(element.value(p))
			return pointer.Convert(t)
		},
		source: func(n *names, p pick) string {
			text := element.source(n, p)
			if strings.HasPrefix(text, n.of(t.Elem())+"{") {
				return "&" + text
			}
			return "new(" + n.of(t.Elem()) + "(" + text + "))"
		},
	}
}

func mapOf(t reflect.Type, key, element maker) maker {
	return maker{
		value: func(p pick) reflect.Value {
			m := reflect.MakeMap(t)
			m.SetMapIndex(key.value(p), element.value(p))
			return m
		},
		source: func(n *names, p pick) string {
			return n.of(t) + "{" + key.source(n, p) + ": " + element.source(n, p) + "}"
		},
	}
}

// structure sets every field. Another package's struct with unexported fields needs its constructor.
func (f factory) structure(t reflect.Type) (maker, bool) {
	var fields []maker
	for field := range t.Fields() {
		m, ok := f.of(field.Type)
		if !ok || field.Name == "_" || !field.IsExported() && field.PkgPath != f.home {
			return maker{}, false
		}
		fields = append(fields, m)
	}
	return maker{
		value: func(p pick) reflect.Value {
			v := reflect.New(t).Elem()
			for i, m := range fields {
				unlocked(v.Field(i)).Set(m.value(p))
			}
			return v
		},
		source: func(n *names, p pick) string {
			var parts []string
			for i, m := range fields {
				parts = append(parts, t.Field(i).Name+": "+m.source(n, p))
			}
			return n.of(t) + "{" + strings.Join(parts, ", ") + "}"
		},
	}, true
}

// unlocked returns an addressable field as a value that can be read and set, exported or not.
func unlocked(field reflect.Value) reflect.Value {
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

// callback makes functions with no side effect, since a method may call one twice, or not at all. An
// integer result adds to the last parameter of its type, so that a lost update shows.
func (f factory) callback(t reflect.Type) (maker, bool) {
	var results []maker
	for result := range t.Outs() {
		m, ok := f.of(result)
		if !ok {
			return maker{}, false
		}
		results = append(results, m)
	}
	value := func(p pick) reflect.Value {
		return reflect.MakeFunc(t, func(arguments []reflect.Value) (returned []reflect.Value) {
			for i, m := range results {
				v := m.value(p)
				if from := addend(t, i); from >= 0 {
					v = sum(arguments[from], v)
				}
				returned = append(returned, v)
			}
			return returned
		})
	}
	source := func(n *names, p pick) string {
		var parameters, returned []string
		for i, m := range results {
			text := m.source(n, p)
			if from := addend(t, i); from >= 0 {
				if parameters == nil {
					parameters = slices.Repeat([]string{"_"}, t.NumIn())
				}
				parameters[from] = "n" + strconv.Itoa(from)
				text = parameters[from] + " + " + text
			}
			returned = append(returned, text)
		}
		if len(returned) == 0 {
			return "func" + n.signature(t, nil) + " {}"
		}
		return "func" + n.signature(t, parameters) + " { return " + strings.Join(returned, ", ") + " }"
	}
	return maker{value: value, source: source}, true
}

// addend returns the parameter of a callback that a result adds to, or -1.
func addend(callback reflect.Type, result int) int {
	t := callback.Out(result)
	zero := reflect.Zero(t)
	if t.PkgPath() != "" || !zero.CanInt() && !zero.CanUint() {
		return -1
	}
	i := callback.NumIn() - 1
	for i >= 0 && callback.In(i) != t {
		i--
	}
	return i
}

func sum(a, b reflect.Value) reflect.Value {
	if a.CanInt() {
		return reflect.ValueOf(a.Int() + b.Int()).Convert(a.Type())
	}
	return reflect.ValueOf(a.Uint() + b.Uint()).Convert(a.Type())
}
