package frozen

// The flags, exit statuses and JSON of racerepro replay and show.

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

// revise replaces the code under test by one of its later revisions.
func (m module) revise(t *testing.T, revision string) {
	t.Helper()
	m.write(t, "cli/counter.go", readFile(t, m.path("cli/testdata/"+revision+".go")))
}

func TestReplayTellsARecurrenceFromADivergence(t *testing.T) {
	t.Parallel()
	m := copyModule(t, "release1")
	found := m.racerepro(t, failure, "test -json -seed 1 -out saved -run Increment ./cli").test(t, "TestIncrement")

	row := m.racerepro(t, failure, "replay -C cli -json -v -strict -timeout 30s -out unused ../saved/... -args -word hello").test(t, "TestIncrement")
	assertFields(t, row, failedRowFields)
	assertFields(t, firstFinding(t, row), findingFields)
	assert.Subset(t, row, object{"verdict": "fail", "file": found["file"], "fingerprint": found["fingerprint"]})
	assert.NoDirExists(t, m.path("cli/unused"))

	seed := get[string](t, found, "seed")
	row = m.racerepro(t, failure, "replay -json -seed "+seed+" -run crement -skip Decrement ./cli").test(t, "TestIncrement")
	assert.Subset(t, row, object{"verdict": "fail", "seed": seed, "exact": true})

	// The steps stay the same, and the test asks for less.
	source := readFile(t, m.path("cli/cli_test.go"))
	m.write(t, "cli/cli_test.go", bytes.Replace(source, []byte(`t.Error("an increment`), []byte(`t.Log("an increment`), 1))
	assert.Subset(t, m.racerepro(t, clean, "replay -json saved").test(t, "TestIncrement"), object{"verdict": "pass"})

	m.revise(t, "fixed")
	row = m.racerepro(t, unanswered, "replay -json saved").test(t, "TestIncrement")
	assert.Subset(t, row, object{"verdict": "inconclusive"})
	assertFields(t, row, fields{"diverged": integer})
}

// The tests of cmd/racerepro drive Delve itself.
func TestReplayAcceptsDebugAndStep(t *testing.T) {
	t.Parallel()
	m := copyModule(t, "format1")
	o := m.with("PATH="+filepath.Join(m.goEnv(t, "GOROOT"), "bin")).racerepro(t, trouble, "replay -debug -step 3 recordings/core/assertion.json")
	assert.Contains(t, o.stderr, "dlv is not on the PATH")
}

func TestShowWritesATimeline(t *testing.T) {
	t.Parallel()
	m := copyModule(t, "format1")
	m.racerepro(t, clean, "show -C recordings -html ../page.html core/deadlock-of-locks.json")
	assert.Contains(t, string(readFile(t, m.path("page.html"))), "TestDeadlockOfLocks")
}
