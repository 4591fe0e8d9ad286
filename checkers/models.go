package checkers

// What the ready models share.

// verb is what an operation does.
type verb uint8

const (
	load verb = iota
	store
	compareAndSwap
	loadOrStore
	remove
)

// answer is the output of an operation, and the state of one key of a map.
type answer[V comparable] struct {
	value V
	ok    bool
}

func (a answer[V]) describe(values *valuePrinter) string {
	if !a.ok {
		return "nothing"
	}
	return values.print(a.value)
}

// answerOf drops the value of a miss, which may be anything.
func answerOf[V comparable](value V, ok bool) answer[V] {
	if !ok {
		return answer[V]{}
	}
	return answer[V]{value, true}
}
