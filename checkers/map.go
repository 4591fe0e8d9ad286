package checkers

import "testing"

// Map is a [History] of a map. Each method is like [History.Begin], for the operation that
// [sync.Map] has under the same name.
type Map[K, V comparable] struct {
	history *History[mapInput[K, V], answer[V]]
}

type mapInput[K, V comparable] struct {
	verb  verb
	key   K
	value V
}

// NewMap returns the history of an empty map. It is checked, key by key, when the test ends.
func NewMap[K, V comparable](t testing.TB) *Map[K, V] {
	t.Helper()
	h := NewHistory(t, Model[answer[V], mapInput[K, V], answer[V]]{Step: stepKey[K, V]})
	h.describe = describeMap[K, V]
	h.related = func(a, b mapInput[K, V]) bool { return a.key == b.key }
	h.simplify = func(all []mapOperation[K, V]) ([]mapOperation[K, V], precedence[mapInput[K, V], answer[V]]) {
		return simplifyKey(all), nil
	}
	return &Map[K, V]{h}
}

// Load begins a look-up. If ok is false, value is ignored.
func (m *Map[K, V]) Load(key K) (end func(value V, ok bool)) {
	done := m.history.begin(mapInput[K, V]{verb: load, key: key}, caller())
	return func(value V, ok bool) { done(answerOf(value, ok)) }
}

// Store begins a write.
func (m *Map[K, V]) Store(key K, value V) (end func()) {
	done := m.history.begin(mapInput[K, V]{store, key, value}, caller())
	return func() { done(answer[V]{}) }
}

// LoadOrStore begins a write that takes place only if key is absent.
func (m *Map[K, V]) LoadOrStore(key K, value V) (end func(actual V, loaded bool)) {
	done := m.history.begin(mapInput[K, V]{loadOrStore, key, value}, caller())
	return func(actual V, loaded bool) { done(answer[V]{actual, loaded}) }
}

// Delete begins a removal.
func (m *Map[K, V]) Delete(key K) (end func()) {
	done := m.history.begin(mapInput[K, V]{verb: remove, key: key}, caller())
	return func() { done(answer[V]{}) }
}

func stepKey[K, V comparable](entry answer[V], in mapInput[K, V]) (next, output answer[V]) {
	switch {
	case in.verb == store:
		return answer[V]{in.value, true}, answer[V]{}
	case in.verb == remove:
		return answer[V]{}, answer[V]{}
	case in.verb == loadOrStore && !entry.ok:
		return answer[V]{in.value, true}, answer[V]{in.value, false}
	}
	return entry, entry
}

type mapOperation[K, V comparable] = operation[mapInput[K, V], answer[V]]

func simplifyKey[K, V comparable](all []mapOperation[K, V]) []mapOperation[K, V] {
	all = pinLifetimes(all, accessKey[K, V])
	return mergeUnseen(all, outputsOf(all), func(in *mapInput[K, V]) *V { return &in.value })
}

func accessKey[K, V comparable](op operation[mapInput[K, V], answer[V]]) (V, access) {
	switch {
	case op.input.verb == store:
		return op.input.value, writes
	case !op.pending() && op.output.ok:
		return op.output.value, reads
	case op.input.verb == loadOrStore:
		return op.input.value, mayWrite
	}
	return op.input.value, untouched
}

func describeMap[K, V comparable](values *valuePrinter, op operation[mapInput[K, V], answer[V]]) (call, output string) {
	switch in, key := op.input, values.print(op.input.key); in.verb {
	case load:
		return "Load(" + key + ")", op.output.describe(values)
	case store:
		return "Store(" + key + ", " + values.print(in.value) + ")", ""
	case loadOrStore:
		return "LoadOrStore(" + key + ", " + values.print(in.value) + ")", values.print(op.output.value) + ", " + values.print(op.output.ok)
	default:
		return "Delete(" + key + ")", ""
	}
}
