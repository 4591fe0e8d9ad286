package frozen

// The flags, exit statuses and JSON of racerepro verify.

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/racerepro/racerepro/internal/testenv"
)

// repository has the first revision at HEAD, and the named one in its working tree.
func repository(t *testing.T, revision string) module {
	t.Helper()
	_, err := exec.LookPath("git")
	testenv.Need(t, "git", err == nil)
	m := copyModule(t, "release1").with("GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull)
	for _, line := range []string{"init", "add .", "-c user.name=test -c user.email=test@example.com commit -m base"} {
		m.expect(t, clean, "git", strings.Fields(line)...)
	}
	m.revise(t, revision)
	return m
}

func TestVerifyAcceptsAFix(t *testing.T) {
	t.Parallel()
	m := repository(t, "fixed")
	o := m.racerepro(t, clean, "verify -C cli -base HEAD -json -seed 1 -runs 200 -p 2 -out ../saved -run crement|Example")

	row := o.test(t, "TestIncrement")
	assert.Subset(t, row, object{"verdict": "fixed"})
	assertFields(t, row, fields{"evidence": text})
	base := get[object](t, row, "base")
	assertFields(t, base, baseFields)
	assert.FileExists(t, get[string](t, base, "file"))
	assert.Contains(t, base["file"], m.path("saved/base"))

	assert.Subset(t, o.test(t, "Example"), object{"verdict": "fixed"})
	assert.Subset(t, o.test(t, "TestDecrement"), object{"verdict": "pass"})
}

func TestVerifyRejectsAnOldFailureAndANewOne(t *testing.T) {
	t.Parallel()
	o := repository(t, "regressed").racerepro(t, failure,
		"verify -base HEAD -json -seed 1 -runs 200 -time 30s -timeout 30s -strategy random -stall 0 -strict -short -v -tags extra "+
			"-out saved -run Tagged|crement -skip Increment ./cli -args -word hello")
	row := o.test(t, "TestTagged")
	assert.Subset(t, row, object{"verdict": "not-fixed"})
	assertFields(t, row, failedRowFields, savedRowFields)
	assertFields(t, firstFinding(t, row), findingFields, savedFindingFields)
	assert.Subset(t, o.test(t, "TestDecrement"), object{"verdict": "regressed"})
	assert.Len(t, o.rows(t), 2, "TestIncrement is skipped")
}

func TestVerifyBuildsWithRaceAndMem(t *testing.T) {
	t.Parallel()
	needRaceDetector(t)
	o := repository(t, "fixed").racerepro(t, failure, "verify -base HEAD -json -race -mem -seed 1 -runs 20 -out saved -run PlainMemory ./cli")
	row := o.test(t, "TestPlainMemory")
	assert.Subset(t, row, object{"verdict": "not-fixed", "kind": "race"})
	assert.Subset(t, decodeFile[object](t, get[string](t, row, "file")), object{"race": true, "mem": true})
}

func TestVerifyHasNoAnswerWithoutAFailingBase(t *testing.T) {
	t.Parallel()
	m := repository(t, "fixed")
	assert.Contains(t, m.racerepro(t, unanswered, "verify -base HEAD -markdown -runs 20 -run Decrement ./cli").stdout, "inconclusive")
	assert.Contains(t, m.racerepro(t, trouble, "verify -base missing ./cli").stderr, "missing")
}
