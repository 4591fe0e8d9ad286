package known

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

const source = `package p

func TestA(t *testing.T) {
	go func() { // first
		serve()
	}()
	go func() { // second
		sweep()
	}()
	if n != 2 {
		t.Fatal("lost") // third
	}
	if m != 2 {
		t.Fatal("lost") // fourth
	}
	check(t) // fifth
	check(t) // sixth
}
`

var marks = []string{"first", "second", "third", "fourth", "fifth", "sixth"}

// idAt returns the id of a finding on the line that has this comment.
func idAt(t *testing.T, text, mark, test string) string {
	t.Helper()
	line := slices.IndexFunc(strings.Split(text, "\n"), func(line string) bool { return strings.HasSuffix(line, "// "+mark) })
	require.GreaterOrEqual(t, line, 0, mark)
	stack := model.Stack{{Func: "TestA", File: write(t, "a_test.go", text), Line: line + 1, Origin: model.User}}
	f := finding.Finding{Kind: finding.Assertion, Functions: []string{"TestA"}, Parties: []finding.Party{{Stack: stack, Test: test}}}
	if mark == "first" || mark == "second" {
		f.Kind, f.Line, f.Parties = finding.Leak, 1, []finding.Party{{Spawn: stack, Test: test}}
	}
	return new(Statements).ID("example.com/p", "TestA", &f)
}

func TestIDsTellStatementsAndSubtestsApart(t *testing.T) {
	ids := map[string]bool{idAt(t, source, "third", "TestA/sub"): true}
	for _, mark := range marks {
		ids[idAt(t, source, mark, "TestA")] = true
	}
	assert.Len(t, ids, len(marks)+1)
}

func TestIDsSurviveEditsElsewhere(t *testing.T) {
	edited := strings.NewReplacer(
		"package p\n", "package p\n\nfunc other() { check(t) }\n",
		"\tgo func() { // first", "\tgo func() { start() }()\n\tif k != 2 {\n\t\tt.Fatal(\"lost\")\n\t}\n\tgo func() { // first",
		"if n != 2", "// a remark\n\tif n!=2",
	).Replace(source)
	for _, mark := range marks {
		assert.Equal(t, idAt(t, source, mark, "TestA"), idAt(t, edited, mark, "TestA"), mark)
	}
}

// Users commit ids, so a release must give the same ones as those before it.
func TestIDsAreThoseOfEarlierReleases(t *testing.T) {
	assert.Equal(t, "bb5cb4820ea3", idAt(t, source, "first", "TestA"))
	assert.Equal(t, "f16260b1e997", idAt(t, source, "third", "TestA/sub"))
}

func TestAStepInASetterGoesByItsCallerToo(t *testing.T) {
	file := write(t, "p.go", "package p\nfunc set() { v.Store(1) }\nfunc inc() {\nn := v.Load()\nv.Store(n + 1)\n}\n")
	step := func(line int, caller, callerFile string) string {
		return new(Statements).Operations(model.Stack{{File: file, Line: line, Origin: model.User}, {Func: caller, File: callerFile, Origin: model.User}})
	}
	assert.NotEqual(t, step(2, "refresh", "a.go"), step(2, "evict", "a.go"))
	assert.Equal(t, step(2, "TestA", "a_test.go"), step(2, "TestB", "a_test.go"))
	assert.Equal(t, step(5, "refresh", "a.go"), step(5, "evict", "a.go"))
}
