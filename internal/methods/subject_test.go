package methods

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var here = Caller{Package: reflect.TypeFor[point]().PkgPath()}

type point struct {
	X    int
	name string
}

type varied interface {
	Basic(int8, string, bool, float64, any)
	Calls(func(string, int) (int, error), func())
	Holds([]byte, []string, map[string]int, [2]uint, *int)
	Points(point, *point, ...point)
	Waits(context.Context, time.Duration, ...func(*point))
}

func TestArgumentsAreWrittenAsGo(t *testing.T) {
	s, err := NewSubject(func() varied { return nil }, true, nil, here)
	require.NoError(t, err)
	var sources []string
	for _, m := range s.methods {
		sources = append(sources, s.source(s.names(), call{method: m.name, choices: make([]byte, len(m.parameters))}, 0))
		for i, p := range m.parameters {
			for choice := range choices {
				require.True(t, p.value(pick{choice: choice}).Type().AssignableTo(m.signature.In(i)), m.name)
			}
		}
	}
	require.Equal(t, []string{
		`Basic(1, "a", true, 1, 1)`,
		`Calls(func(_ string, n1 int) (int, error) { return n1 + 1, nil }, func() {})`,
		`Holds([]byte("a"), []string{"a"}, map[string]int{"a": 1}, [2]uint{1}, new(int(1)))`,
		`Points(point{X: 1, name: "a"}, &point{X: 1, name: "a"}, point{X: 1, name: "a"})`,
		`Waits(context.Background(), time.Hour)`,
	}, sources)
}

type awkward interface {
	Dump(io.Writer)
	Len() int
	Watch(chan<- int)
}

func TestEachMethodThatCannotBeCalledIsNamed(t *testing.T) {
	_, err := NewSubject(func() awkward { return nil }, true, nil, here)
	require.ErrorContains(t, err, "cannot call Dump: there are no values for its argument of type io.Writer. To give some, add prop.Values(")
	require.ErrorContains(t, err, "cannot call Watch")
	require.ErrorContains(t, err, "type methods interface {\n\t\tLen() int\n\t}")

	custom := Generators{
		reflect.TypeFor[io.Writer]():  func(int) reflect.Value { return reflect.ValueOf(io.Discard) },
		reflect.TypeFor[chan<- int](): func(int) reflect.Value { return reflect.ValueOf(make(chan<- int)) },
	}
	_, err = NewSubject(func() awkward { return nil }, true, custom, here)
	require.NoError(t, err)
}

func TestUselessSubjectsAreRefused(t *testing.T) {
	_, err := NewSubject[varied](nil, true, nil, here)
	require.ErrorContains(t, err, "is nil")
	_, err = NewSubject(func() point { return point{} }, true, nil, here)
	require.ErrorContains(t, err, "point has no exported methods")
	_, err = NewSubject(func() sync.Mutex { return sync.Mutex{} }, true, nil, here)
	require.ErrorContains(t, err, "only *sync.Mutex has Lock, TryLock, Unlock: return a pointer")
	_, err = NewSubject(func() interface{ hidden() } { return nil }, true, nil, here)
	require.ErrorContains(t, err, "cannot call hidden: it is not exported")
}

type node struct{ Left, Right, Up *node }

type guarded struct {
	_ sync.Mutex
	N int
}

func TestResultsAreComparedByValue(t *testing.T) {
	of := func(v any) digest { return digestOf(drained(reflect.ValueOf(v))) }
	loop := func() *node {
		n := &node{}
		n.Left, n.Right, n.Up = n, n, n
		return n
	}
	for _, same := range [][2]any{
		{errors.New("full"), fmt.Errorf("%w", errors.New("full"))},
		{fmt.Errorf("no %p", new(int64)), fmt.Errorf("no %p", new(int64))},
		{&point{1, "a"}, &point{1, "a"}},
		{map[int]int{1: 2, 3: 4}, map[int]int{3: 4, 1: 2}},
		{math.NaN(), math.NaN()},
		{loop(), loop()},
		{&guarded{N: 1}, &guarded{N: 2}},
		{slices.Values([]int{1}), slices.Values([]int{1})},
	} {
		require.Equal(t, of(same[0]), of(same[1]), "%T", same[0])
	}
	for _, different := range [][2]any{
		{errors.New("full"), errors.New("empty")},
		{&point{1, "a"}, &point{1, "b"}},
		{[]any{1}, []any{int64(1)}},
		{[]int{1, 2}, []int{2, 1}},
		{slices.Values([]int{1}), slices.Values([]int{2})},
	} {
		require.NotEqual(t, of(different[0]), of(different[1]), "%T", different[0])
	}
	require.Equal(t, of([]int{1, 2}).loose, of([]int{2, 1}).loose)
}

type receipt struct {
	Number int
	At     time.Time
	Took   time.Duration
}

func TestTimesWithinAResultCanVaryWithoutTheRest(t *testing.T) {
	loose := func(v any) uint32 { return digestOf(reflect.ValueOf(v)).loose }
	require.Equal(t, loose([]*receipt{{1, time.Unix(1, 0), 1}}), loose([]*receipt{{1, time.Unix(2, 0), 2}}))
	require.NotEqual(t, loose(receipt{Number: 1}), loose(receipt{Number: 2}))
	require.NotEqual(t, loose(time.Second), loose(time.Minute), "nothing would be left to compare")
	require.Equal(t, "r != nil && r.Number == 1", strings.ReplaceAll(testOfFields(reflect.ValueOf(&receipt{Number: 1})), placeholder, "r"))
}

type guardedError struct{ mu sync.Mutex }

func (e *guardedError) Error() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return "failed"
}

func TestCopyingAResultNeitherWaitsNorGoesRound(t *testing.T) {
	held, loop := &guardedError{}, &node{}
	held.mu.Lock()
	loop.Left, loop.Right, loop.Up = loop, loop, loop
	require.Equal(t, "&{...}", literal(nil, reflect.ValueOf(held)))
	require.Equal(t, "&{Left: &{...}, Right: &{...}, Up: &{...}}", literal(nil, reflect.ValueOf(loop)))
}

func TestAValueThatIsNotFreshIsNoticed(t *testing.T) {
	held := func(v any) reflect.Value { return reflect.ValueOf(&v).Elem() }
	one := new(point)
	require.True(t, isSameObject(held(one), held(one)))
	require.False(t, isSameObject(held(one), held(new(point))))
	require.False(t, isSameObject(held(one), reflect.Value{}))
	require.False(t, isSameObject(held(new(struct{})), held(new(struct{}))), "those may have one address")
}
