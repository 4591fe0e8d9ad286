package report

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

const hostile = "a'b $(touch x) `id` \"q\" \\ ; \x1b[2J\n::error::x %0A ##[group]"

func TestShellReadsACommandBackAsItsWords(t *testing.T) {
	words := []string{hostile, "", "^Test$/^a b$", "*", "~", "plain-word"}
	out, err := exec.Command("sh", "-c", Command(append([]string{"printf", `%s\0`}, words...)...)).Output()
	require.NoError(t, err)
	require.Equal(t, strings.Join(words, "\x00")+"\x00", string(out))
}

func TestUsersTextCannotDriveATerminalOrActions(t *testing.T) {
	var text strings.Builder
	found := Finding{Kind: finding.Assertion, Message: hostile, Seed: "s", Subtest: hostile, Source: "a,b:c.go", Line: 3, Report: strings.Split(hostile, "\n")}
	(&Printer{Out: &text, Annotate: true}).Finding("Test", &found, true)
	require.NotContains(t, text.String(), "\x1b")
	var commands []string
	for line := range strings.Lines(text.String()) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			commands = append(commands, line)
		} else {
			require.NotContains(t, line, "##[")
		}
	}
	require.Len(t, commands, 1)
	require.True(t, strings.HasPrefix(commands[0], "::error file=a%2Cb%3Ac.go,line=3,title="), commands[0])
	require.Contains(t, commands[0], "%250A")
}

func TestColourIsOnlyAddedOnRequest(t *testing.T) {
	for _, colour := range []bool{false, true} {
		var text strings.Builder
		(&Printer{Out: &text, Colour: colour}).Result(&Result{Test: "Test", Verdict: Inconclusive})
		require.Equal(t, colour, strings.Contains(text.String(), "\x1b["))
	}
}

func TestCaseTaken(t *testing.T) {
	file := filepath.Join(t.TempDir(), "select.go")
	require.NoError(t, os.WriteFile(file, []byte(`package p
func f() {
	select {
	case v := <-a:
	case b <- 1:
	default:
	case <-c:
	}
}`), 0o600))
	trace := &model.Trace{Stacks: []model.Stack{{{File: file, Line: 3, Origin: model.User}}}}
	for number, want := range map[int]string{-1: "case v := <-a:", 1: "case b <- 1:", -2: "case <-c:", 0: "", 2: ""} {
		require.Equal(t, want, NewSources().CaseTaken(trace, model.Step{Case: number}))
	}
}

func TestScrubRemovesTheMachinesFolders(t *testing.T) {
	require.Equal(t, "at pkg/a.go:3", NewSources("/home/someone/module").Scrub("at /home/someone/module/pkg/a.go:3"))
}
