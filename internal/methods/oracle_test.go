package methods

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// lanesOf makes a scenario with a call in each of these lanes.
func lanesOf(lanes ...lane) (s scenario) {
	for _, l := range lanes {
		s.calls = append(s.calls, call{lane: l, method: "M"})
	}
	return s
}

const laneA, laneB, laneC = firstGoroutine, firstGoroutine + 1, lastGoroutine

// ended reads a history from one word for each call: "waits", or a result. Two results with the same
// first letter are arrangements of the same items.
func ended(words string) *history {
	h := &history{}
	for word := range strings.FieldsSeq(words) {
		f := fate{state: returned, results: []digest{{hashOf(word), hashOf(word[:1])}}}
		if word == "waits" {
			f = fate{state: waiting}
		}
		h.fates = append(h.fates, f)
	}
	return h
}

// taughtWith returns an oracle for s that has seen these runs of each order.
func taughtWith(s scenario, runs ...[]string) *oracle {
	o := newOracle(s)
	for index, each := range s.orders() {
		for _, words := range runs[index] {
			h := ended(words)
			h.order = index
			var made set
			for _, i := range each {
				h.fates[i].follows = made
				made |= only(i) &^ h.all(waiting)
			}
			o.learn(h)
		}
	}
	return o
}

func TestOrdersKeepEachGoroutinesOwn(t *testing.T) {
	require.Equal(t, []order{{0, 1, 2, 3, 4}, {0, 1, 3, 2, 4}, {0, 3, 1, 2, 4}}, lanesOf(before, laneA, laneA, laneB, after).orders())
}

func TestOneOrderMustGiveAllResults(t *testing.T) {
	o := taughtWith(lanesOf(laneA, laneB), []string{"1 2"}, []string{"2 1"})
	require.True(t, o.explains(ended("1 2")))
	require.True(t, o.explains(ended("2 1")))
	require.False(t, o.explains(ended("1 1")))
}

func TestACallCannotComeBeforeOneThatHadReturned(t *testing.T) {
	o := taughtWith(lanesOf(laneA, laneB), []string{"1 2"}, []string{"2 1"})
	h := ended("2 1")
	h.fates[1].follows = only(0)
	require.False(t, o.explains(h))
	require.Equal(t, []int{0}, o.candidates(h))
}

func TestOnlyWhatVariesIsLeftOpen(t *testing.T) {
	o := taughtWith(lanesOf(laneA, laneB), []string{"1 x", "1 y"}, []string{"2 ab", "2 ac"})
	require.True(t, o.explains(ended("1 z")))
	require.False(t, o.explains(ended("3 x")))
	require.True(t, o.explains(ended("2 ad")), "another arrangement")
	require.False(t, o.explains(ended("2 z")), "other items")
}

func TestACallMayWaitOnlyIfItWouldAtTheEnd(t *testing.T) {
	pushAndPop := taughtWith(lanesOf(laneA, laneB), []string{"ok 1"}, []string{"ok waits"})
	require.False(t, pushAndPop.explains(ended("ok waits")), "it has missed its wake-up")
	twoTakers := taughtWith(lanesOf(laneA, laneB), []string{"1 waits"}, []string{"waits 1"})
	require.True(t, twoTakers.explains(ended("waits 1")))
	require.False(t, twoTakers.explains(ended("waits waits")))
	require.False(t, twoTakers.explains(ended("1 1")))
}

func TestAnotherCallMaySeeOneWait(t *testing.T) {
	popAndWaiters := taughtWith(lanesOf(laneA, laneB), []string{"waits 1"}, []string{"waits 0"})
	require.True(t, popAndWaiters.explains(ended("waits 1")))
}

func TestOnlyTheSamePanicIsExplained(t *testing.T) {
	o := newOracle(lanesOf(laneA, laneB))
	o.learn(&history{panic: "closed"})
	require.True(t, o.explains(&history{panic: "closed"}))
	require.False(t, o.explains(&history{panic: "nil map"}))
}

func TestAChargeKeepsOnlyWhatMatters(t *testing.T) {
	s := lanesOf(laneA, laneB, after)
	o := taughtWith(s, []string{"1 2 x"}, []string{"2 1 x"})
	h := ended("1 1 x")
	charge := o.charge(h, s)
	require.False(t, o.explains(charge))
	require.True(t, h.shows(charge))
	require.True(t, ended("1 1 y").shows(charge))
	require.False(t, ended("1 2 x").shows(charge))
}

func TestAChargeLeavesOutWhatVariesInAWrongResult(t *testing.T) {
	s := lanesOf(laneA, laneB)
	o := taughtWith(s, []string{"1x 2x", "1y 2y"}, []string{"2x 1x", "2y 1y"})
	charge := o.charge(ended("1x 1y"), s)
	require.False(t, o.explains(charge))
	require.True(t, ended("1z 1z").shows(charge))
	require.False(t, ended("1x 2y").shows(charge))
}

func TestCallsThatWereNotMadeAreLeftOut(t *testing.T) {
	h := &history{fates: []fate{{state: waiting}, {}, {state: returned}, {state: returned, follows: only(2)}}}
	part, s := h.made(lanesOf(laneA, laneA, laneB, laneC))
	require.Equal(t, lanesOf(laneA, laneB, laneC), s)
	require.Equal(t, only(1), part.fates[2].follows)
}

var someMethods = []method{
	{name: "Len", signature: reflect.TypeFor[func() int]()},
	{name: "Put", signature: reflect.TypeFor[func(int, int)](), parameters: make([]maker, 2)},
}

func TestScenariosAreSmallAndSurviveEncoding(t *testing.T) {
	generator := scenarios(someMethods, []waiter{{call{method: "Len"}, mostBefore - 1}})
	for seed := range 300 {
		s, gap := generator.Example(seed), strings.Repeat("g", seed%2)
		require.LessOrEqual(t, len(s.calls), mostCalls)
		require.LessOrEqual(t, len(s.orders()), 30)
		require.Equal(t, s, s.tidy())
		encoded := (&input{scenario: s, charge: ended(strings.Repeat("ab ", len(s.calls))), gap: gap}).encode()
		decoded, err := decodeInput(encoded)
		require.NoError(t, err)
		require.Equal(t, encoded, decoded.encode())
		_, err = decodeInput(encoded[:len(encoded)-1])
		require.Error(t, err)
	}
}

func TestNoInputMakesTheDecoderPanic(t *testing.T) {
	for seed := range 500 {
		encoded := append([]byte{inputFormat}, rapid.SliceOf(rapid.ByteMax(5)).Example(seed)...)
		require.NotPanics(t, func() { _, _ = decodeInput(encoded) })
	}
}

// Shrinking ends because every step lowers this.
func TestSimplerScenariosAreSimpler(t *testing.T) {
	weight := func(s scenario) (total int) {
		for _, c := range s.calls {
			total += 1000
			if c.lane.together() {
				total += 100
			}
			for _, choice := range c.choices {
				total += int(choice)
			}
		}
		return total + 10*min(len(s.in(lastGoroutine)), 1)
	}
	for seed := range 100 {
		s := scenarios(someMethods, nil).Example(seed)
		for simpler := range s.simpler() {
			require.Less(t, weight(simpler), weight(s))
		}
	}
}
