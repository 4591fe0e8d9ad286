package sched_test

// An example has no testing.T, so each runs again in a child process, from a test that lends its own.

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

const exampleVariable = "SCHED_EXAMPLE"

var lent *testing.T

func TestLendsItselfToAnExample(t *testing.T) {
	example := map[string]func(){
		"Explore": ExampleExplore, "Find": ExampleFind, "Observe": ExampleObserve, "Choose": ExampleChoose, "Invariant": ExampleInvariant,
	}[os.Getenv(exampleVariable)]
	if example == nil {
		t.Skip("it runs only for an example")
	}
	lent = t
	example()
}

// runTest stands for a test function of your own.
func runTest(test func(*testing.T)) {
	if lent != nil {
		test(lent)
		return
	}
	pc, _, _, _ := runtime.Caller(1)
	_, name, _ := strings.Cut(runtime.FuncForPC(pc).Name(), ".Example")
	cmd := exec.Command(os.Args[0], "-test.run=^TestLendsItselfToAnExample$")
	cmd.Env = append(os.Environ(), exampleVariable+"="+name)
	out, _ := cmd.CombinedOutput() // a failure shows in the output
	printed, _, _ := strings.Cut(string(out), "PASS\n")
	fmt.Print(printed)
}
