package frozen

// The flags, exit statuses and JSON of racerepro test.

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTestReportsAFailureAndSavesIt(t *testing.T) {
	t.Parallel()
	m := copyModule(t, "release1")
	o := m.racerepro(t, failure, "test -C cli -json -seed 1 -runs 200 -p 2 -run Increment|Decrement|Skips|Logs|Example -skip Logs")

	row := o.test(t, "TestIncrement")
	assertFields(t, row, failedRowFields, savedRowFields)
	assert.Subset(t, row, object{"package": "example.com/release1/cli", "verdict": "fail", "kind": "assertion", "exact": true})
	file := get[string](t, row, "file")
	assert.FileExists(t, file)
	assert.Equal(t, m.path("cli/testdata/racerepro/TestIncrement"), filepath.Dir(file))
	finding := firstFinding(t, row)
	assertFields(t, finding, findingFields, savedFindingFields)
	assert.Subset(t, finding, object{"severity": "failure", "source": m.path("cli/cli_test.go"), "preemptions": 1.0})

	assert.Subset(t, o.test(t, "TestDecrement"), object{"verdict": "pass", "total_runs": 200.0, "exhaustive": false})
	assert.Subset(t, o.test(t, "TestSkips"), object{"verdict": "skip"})
	assert.Subset(t, o.test(t, "Example"), object{"verdict": "fail", "kind": "assertion"})
	assert.NotContains(t, o.stdout, "TestLogs")

	// What is saved runs first, and a note says when it cannot.
	row = m.racerepro(t, failure, "test -json -mem -run Increment ./cli").test(t, "TestIncrement")
	assertFields(t, row, fields{"notes": listOf(text)})
}

func TestTestPassesFlagsToTheTest(t *testing.T) {
	t.Parallel()
	o := copyModule(t, "release1").racerepro(t, clean, "test ./cli -json -v -short -time 5s -run Logs -args -word hello")
	row := o.test(t, "TestLogs")
	assertFields(t, row, fields{"logs": listOf(text)})
	assert.Contains(t, get[[]any](t, row, "logs")[0], "word=hello short=true")
}

func TestTestNamesTheSubtestThatCallsSched(t *testing.T) {
	t.Parallel()
	o := copyModule(t, "release1").racerepro(t, failure, "test -json -tags failing -run FailsInASubtest ./api")
	assert.Subset(t, firstFinding(t, o.test(t, "TestFailsInASubtest")), object{"subtest": "inner"})
}

func TestTestSaysWhyARecordingIsNotExact(t *testing.T) {
	t.Parallel()
	row := copyModule(t, "release1").racerepro(t, failure, "test -json -run ChildProcess ./cli").test(t, "TestChildProcess")
	for _, o := range []object{row, firstFinding(t, row)} {
		assert.Subset(t, o, object{"exact": false})
		assertFields(t, o, fields{"reason": text})
	}
}

func TestTestAnnotatesUnderGitHubActions(t *testing.T) {
	t.Parallel()
	o := copyModule(t, "release1").with("GITHUB_ACTIONS=true").racerepro(t, failure, "test -seed 1 -run Increment ./cli")
	assert.Contains(t, o.stdout, "--- FAIL: TestIncrement")
	assert.Regexp(t, `(?m)^::error file=\S*cli_test.go,line=\d+`, o.stdout)
}

func TestTestFlagsDecideTheVerdict(t *testing.T) {
	t.Parallel()
	m := copyModule(t, "release1")
	for _, c := range []struct {
		flags, test string
		status      int
		want        object
	}{
		{"-strategy auto", "TestSleepsToSynchronise", clean, object{"verdict": "warn", "kind": "assertion"}},
		{"-strict -strategy random", "TestSleepsToSynchronise", failure, object{"verdict": "fail"}},
		{"-strict -stall 0 -strategy pos", "TestSleepsToSynchronise", clean, object{"verdict": "pass"}},
		{"-strategy pct -shard 1/2", "TestIncrement", failure, object{"verdict": "fail"}},
		{"-strategy sites -tags extra", "TestTagged", failure, object{"verdict": "fail"}},
		{"-strategy exhaustive", "TestDecrement", clean, object{"verdict": "pass", "exhaustive": true}},
		{"-strategy exhaustive -runs 1", "TestDecrement", unanswered, object{"verdict": "inconclusive", "unanswered": true}},
		{"-strict -time 1ms", "TestSlow", unanswered, object{"verdict": "inconclusive", "plain": true}},
		{"-timeout 200ms", "TestNeverEnds", failure, object{"verdict": "fail", "kind": "livelock"}},
		{"-mem", "TestPlainMemory", failure, object{"verdict": "fail", "kind": "assertion"}},
		{"-race", "TestPlainMemory", failure, object{"verdict": "fail", "kind": "race"}},
	} {
		t.Run(c.flags, func(t *testing.T) {
			t.Parallel()
			if c.flags == "-race" {
				needRaceDetector(t)
			}
			out := t.TempDir()
			o := m.expect(t, c.status, binary, append(strings.Fields("test ./cli -json -seed 1 "+c.flags), "-run", c.test, "-out", out)...)
			row := o.test(t, c.test)
			assert.Subset(t, row, c.want)
			if file, saved := row["file"].(string); saved {
				assert.Equal(t, out, filepath.Dir(file))
			}
		})
	}
}
