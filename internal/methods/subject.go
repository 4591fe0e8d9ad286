// Package methods checks a type through its methods. It stands behind prop.Linearizable and prop.Safe.
//
// The type is its own specification. The process that leads the search draws a scenario: a few calls,
// shared among goroutines. Workers run it in two ways, and hand back only histories, which say what
// became of each call:
//
//   - together, under many schedules;
//   - one call at a time, in every order. These are runs of their own, so no report shows their steps.
//
// The leader compares the two (oracle.go). A history that no order explains becomes a charge, which is
// added to the input of one last search. A run fails only if it shows what the charge describes, so that
// run is confirmed, shrunk, recorded and replayed like any other failure.
package methods

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Generators holds the user's own ways to make arguments. Each gives equal values for equal seeds.
type Generators = map[reflect.Type]func(seed int) reflect.Value

// Subject is a type, and how it is to be checked.
type Subject struct {
	typ    reflect.Type
	create func() reflect.Value
	// compares says that results count, and not only panics, hangs and races.
	compares bool
	// custom says that the user has given generators.
	custom  bool
	caller  Caller
	methods []method
}

type method struct {
	name string
	// index is its place in the method set of the subject's type.
	index      int
	signature  reflect.Type
	parameters []maker
}

// NewSubject describes the type that create returns. Its error names each method that cannot be called.
func NewSubject[T any](create func() T, compares bool, custom Generators, caller Caller) (*Subject, error) {
	if create == nil {
		return nil, errors.New("the function that creates the value is nil")
	}
	s := &Subject{typ: reflect.TypeFor[T](), compares: compares, custom: len(custom) > 0, caller: caller}
	s.create = func() reflect.Value {
		value := create()
		return reflect.ValueOf(&value).Elem()
	}
	name := s.names().of(s.typ)
	if missed := pointerMethods(s.typ); len(missed) > 0 {
		return nil, fmt.Errorf("only *%s has %s: return a pointer", name, strings.Join(missed, ", "))
	}
	if s.typ.NumMethod() == 0 {
		return nil, fmt.Errorf("%s has no exported methods", name)
	}
	var problems []string
	for i := range s.typ.NumMethod() {
		m, err := s.describe(i, custom)
		if err != nil {
			problems = append(problems, fmt.Sprintf("cannot call %s: %v", m.name, err))
			continue
		}
		s.methods = append(s.methods, m)
	}
	if len(problems) > 0 {
		return nil, fmt.Errorf("%s\n%s", strings.Join(problems, "\n"), s.remedy())
	}
	return s, nil
}

// pointerMethods returns the methods that a value of t lacks, and a pointer to it has.
func pointerMethods(t reflect.Type) (missed []string) {
	for m := range reflect.PointerTo(t).Methods() {
		if _, has := t.MethodByName(m.Name); !has {
			missed = append(missed, m.Name)
		}
	}
	return missed
}

func (s *Subject) describe(index int, custom Generators) (method, error) {
	declared := s.typ.Method(index)
	m := method{name: declared.Name, index: index, signature: declared.Type}
	if !declared.IsExported() {
		return m, errors.New("it is not exported")
	}
	if s.typ.Kind() != reflect.Interface {
		m.signature = reflect.Zero(s.typ).Method(index).Type() // without the receiver
	}
	factory := factory{custom: custom, home: s.caller.Package}
	for i := range m.signature.NumIn() {
		t := m.signature.In(i)
		maker, ok := factory.parameter(t, m.signature.IsVariadic() && i == m.signature.NumIn()-1)
		if !ok {
			name := s.names().of(t)
			return m, fmt.Errorf("there are no values for its argument of type %s. To give some, add prop.Values(rapid.Custom(func(*rapid.T) %s { ... }))", name, name)
		}
		m.parameters = append(m.parameters, maker)
	}
	return m, nil
}

// remedy shows an interface with the methods that can be called.
func (s *Subject) remedy() string {
	const wrap = "To adapt a method, return a type of your own that wraps this one."
	if len(s.methods) == 0 {
		return wrap
	}
	text := wrap + " To leave one out, return an interface without it:\n\ttype methods interface {\n"
	for _, m := range s.methods {
		text += "\t\t" + m.name + s.names().signature(m.signature, nil) + "\n"
	}
	return text + "\t}"
}

// method returns the method with this name, or nil.
func (s *Subject) method(name string) *method {
	i := slices.IndexFunc(s.methods, func(m method) bool { return m.name == name })
	if i < 0 {
		return nil
	}
	return &s.methods[i]
}

// fits reports whether the type has all the methods of a scenario, which may come from an old recording.
func (s *Subject) fits(sc scenario) bool {
	return !slices.ContainsFunc(sc.calls, func(c call) bool {
		m := s.method(c.method)
		return m == nil || len(m.parameters) != len(c.choices)
	})
}

// source returns a call as Go code, without its receiver.
func (s *Subject) source(n *names, c call, palette int) string {
	var arguments []string
	for i, p := range s.method(c.method).parameters {
		if text := p.source(n, pick{int(c.choices[i]), palette}); text != "" {
			arguments = append(arguments, text)
		}
	}
	return c.method + "(" + strings.Join(arguments, ", ") + ")"
}

// sequence returns the calls of a scenario on one line.
func (s *Subject) sequence(sc scenario) string {
	var calls []string
	for _, c := range sc.calls {
		calls = append(calls, s.source(s.names(), c, sc.palette))
	}
	return strings.Join(calls, "; ")
}

func (s *Subject) names() *names { return &names{home: s.caller.Package, imports: map[string]string{}} }
