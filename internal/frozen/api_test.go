package frozen

// The public packages, under plain go test.

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryExportedNameCompilesAndWorks(t *testing.T) {
	t.Parallel()
	o := copyModule(t, "release1").expect(t, clean, "go", "test", "-v", "./api")
	const testsInPackage = 7
	assert.Equal(t, testsInPackage, strings.Count(o.stdout, "\n--- PASS: "), o)
}

// printedSearch is what TestPrintsItsSearch found.
type printedSearch struct {
	runs     int
	observed string
}

func (m module) printSearch(t *testing.T, env ...string) printedSearch {
	t.Helper()
	o := m.with(env...).expect(t, clean, "go", "test", "-count=1", "-v", "-run", "TestPrintsItsSearch", "./variables")
	match := regexp.MustCompile(`runs: (\d+)\nobserved: (.+)`).FindStringSubmatch(o.stdout)
	require.NotNil(t, match, o)
	runs, err := strconv.Atoi(match[1])
	require.NoError(t, err)
	return printedSearch{runs, match[2]}
}

func TestVariablesSetTheSearchOfPackageSched(t *testing.T) {
	t.Parallel()
	m := copyModule(t, "release1")
	first := m.printSearch(t, "RACEREPRO_RUNS=30", "RACEREPRO_SEED=7")
	assert.Equal(t, 30, first.runs)
	assert.Equal(t, first, m.printSearch(t, "RACEREPRO_RUNS=30", "RACEREPRO_SEED=7"))
	assert.Less(t, m.printSearch(t, "RACEREPRO_RUNS=30", "RACEREPRO_SHARD=1/3").runs, 30)
	assert.Less(t, m.printSearch(t, "RACEREPRO_RUNS=100000000", "RACEREPRO_TIME=200ms").runs, 100_000_000)

	o := m.with("RACEREPRO_MEM=1").expect(t, failure, "go", "test", "-run", "TestPlainMemory", "./variables")
	assert.Contains(t, o.stdout, "an update was lost")
}

func TestFlagsPrintsGoFlagsForAHookedBinary(t *testing.T) {
	t.Parallel()
	m := copyModule(t, "release1")
	if strings.HasPrefix(m.goEnv(t, "GOROOT"), m.goEnv(t, "GOMODCACHE")) {
		t.Skip("the go command allows no overlay on a downloaded toolchain")
	}
	goFlags := strings.TrimSpace(m.racerepro(t, clean, "flags -C variables").stdout)
	hooked := filepath.Join(t.TempDir(), "variables.test")
	m.with("GOFLAGS="+goFlags).expect(t, clean, "go", "test", "-c", "-o", hooked, "./variables")
	o := m.with("PATH=", "RACEREPRO_RUNS=5").expect(t, clean, hooked, "-test.run=TestPrintsItsSearch")
	assert.Contains(t, o.stdout, "runs: 5\n", "it explores without the go command")

	cache := t.TempDir()
	assert.Contains(t, m.with("RACEREPRO_CACHE="+cache).racerepro(t, clean, "flags").stdout, cache)
}
