package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/racerepro/racerepro/internal/testenv"
)

// attempt is a variant that verify must reject, and patterns for the faults that it must name.
type attempt struct {
	variant string
	faults  []string
}

var attempts = map[string][]attempt{
	"concurrent-append":  {{"attempted", []string{"pending|without its call|no call"}}},
	"duplicate-resource": {{"attempted", []string{"deadlock", "a lock that it holds itself"}}},
	"reentrant-deadlock": {{"attempted", []string{"deadlock|is inside"}}},
	"remote-restart":     {{"attempted", []string{"at most one live worker"}}},
	"restart-under-lock": {{"attempted", []string{"at most one live worker|nothing runs after Stop"}}},
	"sandbox-root":       {{"attempted", []string{"deadlock"}}, {"attempted2", []string{"generation"}}},
}

// TestVerifyJudgesTheScenarios commits each buggy variant in the place of the fixed one, and then
// offers the others as its fix.
func TestVerifyJudgesTheScenarios(t *testing.T) {
	_, err := exec.LookPath("git")
	testenv.Need(t, "git", err == nil)
	params := scriptParams(t)
	params.Dir = t.TempDir()
	for scenario, wrong := range attempts {
		if scenario == "remote-restart" && (runtime.GOOS != "linux" || os.Getenv("RACEREPRO_TEST_THOROUGH") == "") {
			continue // package sim needs Linux, and its runs are slower
		}
		var script strings.Builder
		offer := func(variant string, status int) {
			fmt.Fprintf(&script, "exec sh -c 'for f in %[1]s/*.go; do sed s/^package.%[1]s/package\\ fixed/ $f >fixed/${f##*/}; done'\n", variant)
			if variant != "buggy" {
				fmt.Fprintf(&script, "exits %d racerepro verify -base HEAD -run TestInvariants -seed 1 -runs 1000\n", status)
			}
		}
		fmt.Fprintf(&script, "require-sched\ncd scenarios/%s\nmkdir real\nexec cp -R fixed/. real\n", scenario)
		offer("buggy", 0)
		script.WriteString("exec git init -q $WORK\nexec git add $WORK/scenarios $WORK/go.mod $WORK/go.sum\nexec git commit -qm bug\n")
		for _, a := range wrong {
			offer(a.variant, 1)
			script.WriteString("stdout '^=== (not-fixed|regressed): '\n")
			for _, fault := range a.faults {
				fmt.Fprintf(&script, "stdout '(?s)--- FAIL.*(%s)'\n", fault)
			}
		}
		offer("real", 0)
		script.WriteString("stdout '^=== fixed: '\n")
		archive := &txtar.Archive{Comment: []byte(script.String()), Files: scenarioFiles(t, scenario, "internal")}
		require.NoError(t, os.WriteFile(filepath.Join(params.Dir, scenario+".txtar"), txtar.Format(archive), 0o666))
	}
	testscript.Run(t, params)
}

// scenarioFiles returns folders of scenarios, as part of another module.
func scenarioFiles(t *testing.T, folders ...string) (files []txtar.File) {
	checkout := os.DirFS("../..")
	for _, folder := range folders {
		require.NoError(t, fs.WalkDir(checkout, "scenarios/"+folder, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(checkout, name)
			content = bytes.ReplaceAll(content, []byte(modulePath+"/scenarios"), []byte("example.com/counter/scenarios"))
			files = append(files, txtar.File{Name: name, Data: content})
			return err
		}))
	}
	return files
}
