package finding

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

func inTest(line int) model.Frame {
	return model.Frame{File: "a_test.go", Line: line, Origin: model.User}
}
func inCode(line int) model.Frame { return model.Frame{File: "a.go", Line: line, Origin: model.User} }

func at(kind Kind, stacks ...model.Stack) Finding {
	f := Finding{Kind: kind}
	for _, stack := range stacks {
		f.Parties = append(f.Parties, Party{Stack: stack, Test: "TestA"})
	}
	return f
}

func TestFindingsDifferByWhatIsNotChance(t *testing.T) {
	inSubtest := func(f Finding) Finding {
		f.Parties[0].Test = "TestA/b"
		return f
	}
	overLocks := func(f Finding) Finding {
		f.Parties[0].Lock = 1
		return f
	}
	for name, c := range map[string]struct {
		a, b Finding
		same bool
	}{
		"two checks in one function": {at(Assertion, model.Stack{inTest(1)}), at(Assertion, model.Stack{inTest(2)}), false},
		"two calls of one helper":    {at(Assertion, model.Stack{inTest(1), inTest(5)}), at(Assertion, model.Stack{inTest(1), inTest(6)}), false},
		"a check in a callback":      {at(Assertion, model.Stack{inTest(1), inCode(5)}), at(Assertion, model.Stack{inTest(1), inCode(6)}), true},
		"two subtests":               {at(Assertion, model.Stack{inTest(1)}), inSubtest(at(Assertion, model.Stack{inTest(1)})), false},
		"a panic from two callers":   {at(Panic, model.Stack{inCode(1), inTest(5)}), at(Panic, model.Stack{inCode(1), inTest(6)}), true},
		"a spin stopped elsewhere":   {at(Livelock, model.Stack{inCode(1)}), at(Livelock, model.Stack{inCode(2)}), true},
		"a race in either order":     {at(Race, model.Stack{inCode(1)}, model.Stack{inCode(2)}), at(Race, model.Stack{inCode(2)}, model.Stack{inCode(1)}), true},
		"a race in another subtest":  {at(Race, model.Stack{inCode(1)}), inSubtest(at(Race, model.Stack{inCode(1)})), true},
		"a hang beside idle workers": {at(Deadlock, model.Stack{inTest(1)}, model.Stack{inCode(2)}), at(Deadlock, model.Stack{inTest(1)}, model.Stack{inCode(3)}), true},
		"two holders of a lock": {
			overLocks(at(Deadlock, model.Stack{inTest(1)}, model.Stack{inCode(2)})),
			overLocks(at(Deadlock, model.Stack{inTest(1)}, model.Stack{inCode(3)})), false,
		},
	} {
		require.Equal(t, c.same, c.a.Same(&c.b), name)
	}
}
