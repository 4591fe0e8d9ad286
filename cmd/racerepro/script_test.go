package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/files"
	"github.com/racerepro/racerepro/internal/testenv"
)

const modulePath = "github.com/racerepro/racerepro"

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"racerepro": main}) }

func TestScripts(t *testing.T) {
	params := scriptParams(t)
	params.Dir = "testdata"
	testscript.Run(t, params)
}

// scriptParams lets scripts share the go command's caches, and keeps them out of the user's own settings.
func scriptParams(t *testing.T) testscript.Params {
	checkout, err := filepath.Abs("../..")
	require.NoError(t, err)
	out, err := exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB", "GONOSUMDB", "GOTOOLCHAIN", "GOENV").Output()
	require.NoError(t, err)
	var settings map[string]string
	require.NoError(t, json.Unmarshal(out, &settings))
	settings[files.CacheVariable], err = files.CacheDir()
	require.NoError(t, err)
	settings["CHECKOUT"], settings["CI"] = checkout, os.Getenv("CI")
	settings["GIT_CONFIG_NOSYSTEM"] = "1"
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		settings["GIT_"+role+"_NAME"], settings["GIT_"+role+"_EMAIL"] = "test", "test@example.com"
	}
	return testscript.Params{
		RequireExplicitExec: true,
		Condition: func(name string) (bool, error) {
			switch name {
			case "cgo":
				return testenv.Cgo(), nil
			case "thorough":
				return os.Getenv("RACEREPRO_TEST_THOROUGH") != "", nil
			case "namespaces":
				return exec.Command("unshare", "-rnm", "ip", "link", "set", "lo", "up").Run() == nil, nil
			}
			return false, errors.New("unknown condition " + name)
		},
		Setup: func(env *testscript.Env) error {
			for name, value := range settings {
				env.Setenv(name, value)
			}
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			return os.Mkdir(env.Getenv("HOME"), 0o777)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "capture": capture, "replace": replace, "await": await, "counter": counter, "require-sched": requireSched,
		},
	}
}

// exits STATUS PROGRAM ARGUMENTS... runs a program that must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// capture VARIABLE PATTERN keeps the pattern's first group in the last standard output.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %s", args[1])
		return
	}
	ts.Setenv(args[0], match[1])
}

// replace FILE OLD NEW edits a file. In OLD and NEW, \n and \r stand for those characters.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	unescape := strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace
	text, old := ts.ReadFile(args[0]), unescape(args[1])
	if !strings.Contains(text, old) {
		ts.Fatalf("%s does not contain %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, old, unescape(args[2]))), 0o666))
}

// await FILE waits until the file has content.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if info, err := os.Stat(ts.MkAbs(args[0])); err == nil && info.Size() > 0 {
			return
		}
	}
	ts.Fatalf("%s did not appear", args[0])
}

// counter DIR lays out a module with a lost update, which replacing Store(c.n.Load() + 1) by Add(1) fixes.
func counter(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[0]), os.DirFS(filepath.Join(ts.Getenv("CHECKOUT"), "cmd/racerepro/testdata/counter"))))
}

// require-sched writes a go.mod and a go.sum for a module that imports this checkout.
func requireSched(ts *testscript.TestScript, _ bool, _ []string) {
	checkout := ts.Getenv("CHECKOUT")
	own, err := os.ReadFile(filepath.Join(checkout, "go.mod"))
	ts.Check(err)
	goMod := bytes.Replace(own, []byte("module "+modulePath), []byte("module example.com/counter"), 1)
	goMod = append(goMod, "\nrequire "+modulePath+" v0.0.0\n\nreplace "+modulePath+" => "+strconv.Quote(checkout)+"\n"...)
	ts.Check(os.WriteFile(ts.MkAbs("go.mod"), goMod, 0o666))
	ts.Check(os.WriteFile(ts.MkAbs("go.sum"), []byte(ts.ReadFile(filepath.Join(checkout, "go.sum"))), 0o666))
}
