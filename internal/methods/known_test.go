package methods

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

func TestAWrongResultWithNoGapGoesByItsConcurrentMethods(t *testing.T) {
	in := input{scenario: scenario{calls: []call{{lane: before, method: "Set"}, {lane: laneA, method: "Get"}, {lane: laneB, method: "Del"}}}}
	require.Equal(t, "Del, Get", in.blame())
	require.Equal(t, "Del", in.inTurn(order{0, 1, 2}).culprits())
	in.gap = "Del, gap 123456"
	require.Equal(t, in.gap, in.blame())
}

// traceOf reads steps such as "A x Add:3 get:9": a goroutine, the object that it changes, and its frames from the
// outermost. An object in capitals makes the step block.
func traceOf(steps ...string) *model.Trace {
	const goroutines = "ABW"
	t := &model.Trace{Goroutines: []model.Goroutine{{Name: "A"}, {Name: "B"}, {}}}
	for _, step := range steps {
		words := strings.Fields(step)
		object := strings.ToLower(words[1])
		stack := model.Stack{{Func: "call", Origin: model.Tool}}
		for _, frame := range words[2:] {
			name, line, _ := strings.Cut(frame, ":")
			number, _ := strconv.Atoi(line)
			stack = append(model.Stack{{Func: name, Line: number, Origin: model.User}}, stack...)
		}
		t.Steps = append(t.Steps, model.Step{Goroutine: strings.Index(goroutines, words[0]), Op: abi.OpStore, Object: int(object[0]), Blocks: object != words[1], Stack: len(t.Stacks)})
		t.Stacks = append(t.Stacks, stack)
	}
	return t
}

func TestAGapIsInTheInnermostFunctionThatSpansIt(t *testing.T) {
	for name, c := range map[string]struct {
		steps []string
		want  string
	}{
		"between two helpers":       {[]string{"A x Add:1 get:8", "B x Set:5 put:9", "A x Add:2 put:9"}, "Add:2"},
		"wherever it was preempted": {[]string{"A x Add:1 get:8", "A y Add:2 put:7", "B x Set:5 put:9", "A x Add:2 put:9"}, "Add:2"},
		"within one helper":         {[]string{"A y Add:1", "A x Add:2 change:8", "B x Sub:5 change:9", "A x Add:2 change:9"}, "change:9"},
		"after an earlier call":     {[]string{"A x Get:6", "A h", "A x Add:2 change:8", "B x Set:5", "A x Add:2 change:9"}, "change:9"},
		"around a counter":          {[]string{"A x Add:1", "B y Add:2", "B x Add:3", "A y Add:2", "A x Add:3"}, "Add:3"},
		"between two objects":       {[]string{"A x Put:1", "B x Has:5", "B h", "B y Len:6", "A y Put:2"}, "Put:2"},
		"a wait comes last":         {[]string{"B Y Take:5", "A y Add:1", "B y Take:6", "A y Add:2"}, "Add:2 Take:6"},
		"between two calls":         {[]string{"A x Get:6", "A h", "B x Set:5", "A x Add:1"}, ""},
		"nothing shared":            {[]string{"A x Add:1", "B y Set:5", "A x Add:2"}, ""},
		"kept out by a lock":        {[]string{"A x Add:1", "B X Set:5", "A x Add:2"}, ""},
		"served by a goroutine":     {[]string{"A x Add:1", "W x work:8", "A x Add:2"}, ""},
	} {
		var got []string
		for _, statement := range gapsIn(traceOf(c.steps...)) {
			got = append(got, statement.Func+":"+strconv.Itoa(statement.Line))
		}
		assert.Equal(t, c.want, strings.Join(got, " "), name)
	}
}
