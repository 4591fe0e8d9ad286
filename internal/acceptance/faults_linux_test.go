package acceptance

// Released modules on simulated hosts.

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/report"
)

// moduleWith returns a copy of a module in testdata that uses this checkout, and these versions of other modules.
func moduleWith(t *testing.T, module string, versions ...string) (dir string) {
	if !thorough {
		t.Skip("it downloads and builds other projects: make acceptance runs this")
	}
	checkout, err := filepath.Abs("../..")
	require.NoError(t, err)
	dir = t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(testdata(t, module))))
	edit := []string{"mod", "edit", "-replace", "github.com/racerepro/racerepro=" + checkout}
	for _, version := range versions {
		edit = append(edit, "-require", version)
	}
	for _, args := range [][]string{edit, {"mod", "tidy"}} {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir = dir
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	return dir
}

func TestBugsThatNeedAFault(t *testing.T) {
	buggy := moduleWith(t, "faults")
	for _, row := range readTable(t, "testdata/faults/fixed.tsv")[1:] {
		name, fix := row[0], row[1]+"@"+row[2]
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			built := compile(t, filepath.Join(buggy, name), build.Options{})
			found := verdictOf(t, built, "TestBuggy", config(1, 2000))
			require.Equal(t, report.Fail, found.Verdict, found.Message)
			require.Equal(t, finding.Assertion, found.Kind, found.Message)
			require.Contains(t, []int{1, 2, 3}, found.Findings[0].Faults)
			require.LessOrEqual(t, *found.Preemptions, 3)
			requireExactReplays(t, built, found)

			fixed := compile(t, filepath.Join(moduleWith(t, "faults", fix), name), build.Options{})
			requirePasses(t, fixed, "TestBuggy", config(1, 10_000))
		})
	}
}

func TestRaftOnDisks(t *testing.T) {
	built := compile(t, moduleWith(t, "raft"), build.Options{})
	for test, runs := range map[string]int{
		"TestTenMinutesOnBolt": 20, "TestTenMinutesOnAJournal": 20, "TestJournalWithSync": 300, "TestSnapshotWithItsFolderSynced": 1000,
	} {
		t.Run(test, func(t *testing.T) {
			t.Parallel()
			require.Empty(t, requirePasses(t, built, test, config(1, runs)).Inexact.Text)
		})
	}
	for test, message := range map[string]string{
		"TestJournalWithoutSync": "not linearizable", "TestSnapshotAsReleased": "after a power cut",
		"TestBoltWithoutSync": "", // a corrupt file shows in many ways
	} {
		t.Run(test, func(t *testing.T) {
			t.Parallel()
			found := verdictOf(t, built, test, config(1, 2000))
			require.Equal(t, report.Fail, found.Verdict, found.Message)
			require.Contains(t, found.Message, message)
			require.Regexp(t, "power cut on .*; lost: ", strings.Join(found.Findings[0].Report, "\n"))
			requireExactReplays(t, built, found)
		})
	}
}
