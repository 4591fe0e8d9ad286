package acceptance

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// userModule is a copy of a module in testdata that imports racerepro, so that recordings are saved elsewhere.
type userModule struct{ dir string }

func copyUserModule(t *testing.T, name string) userModule {
	if !thorough {
		t.Skip("make acceptance runs this")
	}
	m := userModule{t.TempDir()}
	require.NoError(t, os.CopyFS(m.dir, os.DirFS(testdata(t, name))))
	out, passed := m.goCommand(t, nil, "mod", "edit", "-replace", "github.com/racerepro/racerepro="+testdata(t, "../../.."))
	require.True(t, passed, out)
	return m
}

func (m userModule) goCommand(t *testing.T, env []string, args ...string) (out string, passed bool) {
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir, command.Env = m.dir, append(os.Environ(), env...)
	text, err := command.CombinedOutput()
	return string(text), err == nil
}

func (m userModule) test(t *testing.T, pkg, name string, env ...string) (out string, passed bool) {
	return m.goCommand(t, append(env, "RACEREPRO_SEED=1"), "test", "-v", "-run", "^"+name+"$", pkg)
}

// each has a subtest for each test of a package whose name begins so.
func (m userModule) each(t *testing.T, pkg, prefix string, check func(t *testing.T, name string)) {
	out, _ := m.goCommand(t, nil, "test", "-list", "^"+prefix, pkg)
	names := regexp.MustCompile(`(?m)^Test\w+$`).FindAllString(out, -1)
	require.NotEmpty(t, names, out)
	for _, name := range names {
		t.Run(name, func(t *testing.T) { check(t, name) })
	}
}

func (m userModule) requireAllPass(t *testing.T, pkg, prefix, says string) {
	m.each(t, pkg, prefix, func(t *testing.T, name string) {
		out, passed := m.test(t, pkg, name)
		require.True(t, passed, out)
		require.Contains(t, out, says)
	})
}

// patiently lets a search go on until it finds its bug, however busy the machine is.
const patiently = "RACEREPRO_TIME=3m"

var (
	failureTitle = regexp.MustCompile(`racerepro: [a-z]+ \((?:run \d+, )?(\d+) preemptions?\)`)
	rowOfCalls   = regexp.MustCompile(`(?m)^ +(before|A|B|C|after) +[A-Z]\w*\(`)
	testToPaste  = regexp.MustCompile(`(?s)package methods\n.*func (Test\w+)\(.*\n {8}\}\n`)
)

func TestTypesAreCheckedByTheirMethods(t *testing.T) {
	m := copyUserModule(t, "methods")
	m.requireAllPass(t, ".", "TestSound", "no failure found")
	m.each(t, ".", "TestBuggy", func(t *testing.T, name string) {
		out, _ := m.test(t, ".", name, patiently)
		title := failureTitle.FindStringSubmatch(out)
		require.NotNil(t, title, out)
		preemptions, _ := strconv.Atoi(title[1]) // it is all digits
		require.LessOrEqual(t, preemptions, 2, out)
		require.NotEmpty(t, rowOfCalls.FindString(out), out)
		require.LessOrEqual(t, len(rowOfCalls.FindAllString(out, -1)), 6, out)
		require.Equal(t, strings.Contains(name, "Alone"), strings.Contains(out, "with no concurrency: "), out)
		if name != "TestBuggyAloneLoops" && name != "TestBuggyGreeter" { // one never ends, and the other has values that only its generator can make
			m.requirePastedTestFails(t, out)
		}
	})
	t.Run("a loop with no scheduling point", func(t *testing.T) {
		out, passed := m.test(t, ".", "TestEndlessRing")
		require.False(t, passed)
		require.Regexp(t, `with no concurrency(: a goroutine loops for ever|, in Join\(\); Last\(\):)`, out) // on a busy machine, only the second
	})
	t.Run("a loop that yields, beside a ticker", func(t *testing.T) {
		out, _ := m.test(t, ".", "TestEndlessBaton", patiently)
		require.Contains(t, out, "Pass()  (never returns)")
	})
	t.Run("plain memory", func(t *testing.T) {
		for variable, says := range map[string]string{"GOFLAGS=-race": "racerepro: race", "RACEREPRO_MEM=1": "no order of these calls"} {
			out, _ := m.test(t, ".", "TestPlainCounter", patiently, variable)
			require.Contains(t, out, says)
			require.NoError(t, os.RemoveAll(filepath.Join(m.dir, "testdata")))
		}
	})
}

func (m userModule) requirePastedTestFails(t *testing.T, report string) {
	pasted := testToPaste.FindStringSubmatch(report)
	require.NotNil(t, pasted, report)
	file := filepath.Join(m.dir, "pasted_test.go")
	require.NoError(t, os.WriteFile(file, []byte(pasted[0]), 0o666))
	defer func() { require.NoError(t, os.Remove(file)) }()
	out, _ := m.test(t, ".", pasted[1])
	require.Regexp(t, failureTitle, out)
}

// Each bug in docs/bugs.md has a recording, fails, and shows on the stock runtime too.
func TestBugsInReleasedModules(t *testing.T) {
	m := copyUserModule(t, "released")
	table, err := os.ReadFile("../../docs/bugs.md")
	require.NoError(t, err)
	for _, pkg := range []string{"./pools", "./stores", "./timers"} {
		m.each(t, pkg, "TestBuggy", func(t *testing.T, name string) {
			bug := strings.TrimPrefix(name, "TestBuggy")
			require.Contains(t, string(table), "`go test "+pkg+" -run Buggy"+bug+"`")
			require.DirExists(t, filepath.Join(m.dir, pkg, "testdata", "racerepro", name))
			out, _ := m.test(t, pkg, name, patiently)
			require.Regexp(t, failureTitle, out)
			out, _ = m.test(t, pkg, "TestStock"+bug)
			require.Contains(t, out, "shown by attempt")
		})
		m.requireAllPass(t, pkg, "TestSound", "no failure found")
	}
}
