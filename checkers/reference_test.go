package checkers

import (
	"flag"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// explainable tries every order, and every choice of the pending operations that take effect.
func explainable[S, I any, O comparable](step func(S, I) (S, O), state S, rest []operation[I, O]) bool {
	if !slices.ContainsFunc(rest, func(op operation[I, O]) bool { return !op.pending() }) {
		return true
	}
	for i, op := range rest {
		early := slices.ContainsFunc(rest, func(other operation[I, O]) bool { return other.ended < op.began })
		next, output := step(state, op.input)
		if !early && (op.pending() || output == op.output) && explainable(step, next, slices.Delete(slices.Clone(rest), i, i+1)) {
			return true
		}
	}
	return false
}

// drawHistory uses a real object, and now and then reports an output from a state that it had earlier.
func drawHistory[S, I any, O comparable](t *rapid.T, step func(S, I) (S, O), state S, input *rapid.Generator[I]) []operation[I, O] {
	var all []operation[I, O]
	var begun, effected []int
	take := func(list *[]int) int {
		at := rapid.IntRange(0, len(*list)-1).Draw(t, "which")
		i := (*list)[at]
		*list = slices.Delete(*list, at, at+1)
		return i
	}
	past := []S{state}
	for time, event := range rapid.SliceOfN(rapid.IntRange(0, 5), 12, 36).Draw(t, "events") {
		switch {
		case event%3 == 0 && len(all) < 8:
			begun = append(begun, len(all))
			all = append(all, operation[I, O]{input: input.Draw(t, "input"), began: int64(time), ended: never})
		case event%3 == 1 && len(begun) > 0:
			i := take(&begun)
			state, all[i].output = step(state, all[i].input)
			if event == 4 && rapid.Bool().Draw(t, "stale") {
				_, all[i].output = step(rapid.SampledFrom(past).Draw(t, "state"), all[i].input)
			}
			past = append(past, state)
			effected = append(effected, i)
		case len(effected) > 0:
			all[take(&effected)].ended = int64(time)
		}
	}
	return all
}

func agreesWithReference[S, I any, O comparable](t *testing.T, h *History[I, O], m Model[S, I, O], input *rapid.Generator[I]) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "5000"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			require.NoError(t, f.Value.Set(value))
			defer func() { require.NoError(t, f.Value.Set(f.DefValue)) }()
		}
	}
	counts := map[verdict]int{}
	rapid.Check(t, func(t *rapid.T) {
		all := drawHistory(t, m.Step, m.Init, input)
		want := notLinearizable
		if explainable(m.Step, m.Init, all) {
			want = linearizable
		}
		counts[want]++
		spare := reserve
		require.Equal(t, want, h.check(all, &spare))

		simple, forced := h.simplify(all)
		got, _ := m.search(simple, forced, reserve)
		require.Equal(t, want, got, "without the quick try")
		got, _ = m.search(simple, forced, work(rapid.IntRange(0, 30*int(modelCall)).Draw(t, "budget")))
		require.Contains(t, []verdict{want, unknown}, got, "a small budget gives no wrong answer")
	})
	require.Greater(t, min(counts[linearizable], counts[notLinearizable]), 50, counts)
}

func drawVerb(t *rapid.T, verbs ...verb) verb { return rapid.SampledFrom(verbs).Draw(t, "verb") }

func drawValue(t *rapid.T) int { return rapid.IntRange(0, 5).Draw(t, "value") }

func TestRegisterAgreesWithReference(t *testing.T) {
	m := Model[int, registerInput[int], answer[int]]{Step: stepRegister[int]}
	agreesWithReference(t, NewRegister(t, 0).history, m, rapid.Custom(func(t *rapid.T) registerInput[int] {
		in := registerInput[int]{verb: drawVerb(t, store, load, store, load, compareAndSwap)}
		if in.verb != load {
			in.value = drawValue(t)
		}
		if in.verb == compareAndSwap {
			in.old = drawValue(t)
		}
		return in
	}))
}

func TestMapAgreesWithReference(t *testing.T) {
	m := Model[answer[int], mapInput[int, int], answer[int]]{Step: stepKey[int, int]}
	agreesWithReference(t, NewMap[int, int](t).history, m, rapid.Custom(func(t *rapid.T) mapInput[int, int] {
		in := mapInput[int, int]{verb: drawVerb(t, store, load, loadOrStore, remove)}
		if in.verb == store || in.verb == loadOrStore {
			in.value = drawValue(t)
		}
		return in
	}))
}

func TestQueueAgreesWithReference(t *testing.T) {
	m := Model[[]int, queueInput[int], answer[int]]{Step: stepQueue[int], Equal: slices.Equal[[]int]}
	agreesWithReference(t, NewQueue[int](t).history, m, rapid.Custom(func(t *rapid.T) queueInput[int] {
		if drawVerb(t, store, remove) == remove {
			return queueInput[int]{verb: remove}
		}
		return queueInput[int]{store, drawValue(t)}
	}))
}

func TestOwnModelAgreesWithReference(t *testing.T) {
	m := Model[int, int, int]{Step: func(state, in int) (next, output int) { return (state*in + in/2) % 5, state % 3 }}
	agreesWithReference(t, NewHistory(t, m), m, rapid.Custom(drawValue))
}
