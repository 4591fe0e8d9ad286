package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

// The commands are those of docs/ci.md, so that the page cannot drift from what works.
func TestDocumentedKubernetesJobMerges(t *testing.T) {
	page, err := os.ReadFile("../../docs/ci.md")
	require.NoError(t, err)
	documented := func(pattern string) string {
		match := regexp.MustCompile(pattern).FindSubmatch(page)
		require.NotNil(t, match, pattern)
		return strings.ReplaceAll(string(match[1]), "/results", "$WORK/results")
	}
	completions, err := strconv.Atoi(documented(`completions: (\d+)`))
	require.NoError(t, err)
	merge := "sh -c '" + documented(`(?m)^(racerepro merge /results.*)$`) + "'\n"
	job := func(status string) (lines string) {
		for index := range completions {
			lines += "env JOB_COMPLETION_INDEX=" + strconv.Itoa(index) + "\n"
			lines += "exits " + status + " sh -c '" + documented(`(?m)^ +- (racerepro test .*JOB_COMPLETION_INDEX.*)$`) + "'\n"
		}
		return lines
	}
	script := "[!exec:sh] skip\nmkdir results\ncounter src\ncd src\nenv SEED=" + documented(`name: SEED, value: "(\d+)"`) + "\n" +
		job("1") + "exits 1 " + merge + "stdout -count=1 '^--- FAIL'\nstdout '^2 explored in .* 1 failed'\n" +
		"replace counter.go 'Store(c.n.Load() + 1)' 'Add(1)'\n" +
		job("0") + "exits 0 " + merge + "stdout '^2 explored in 40,000 runs, 0 failed'\n" +
		"rm $WORK/results/2.json\nexits 3 " + merge + "stdout 'no row from shard 2/4'\n"
	params := scriptParams(t)
	params.Files = []string{filepath.Join(t.TempDir(), "job.txtar")}
	require.NoError(t, os.WriteFile(params.Files[0], []byte(script), 0o666))
	testscript.Run(t, params)
}
