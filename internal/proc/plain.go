package proc

// Processes that run their tests by themselves, with no search to talk to.

import (
	"context"
	"regexp"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// PlainRun is the result of running a test as go test would.
type PlainRun struct {
	Output          string
	Passed, Skipped bool
	TimedOut, Died  bool
	// Refused says that it made a call which -offline forbids.
	Refused bool
	// Epilogue is what the process wrote after its tests had all passed, if it failed all the same.
	// Its last line is the exit status.
	Epilogue string
	// Stuck is where it was when it timed out.
	Stuck model.Frame
}

// Plain runs the test that p's arguments select once, uncontrolled. If only TestMain objects, the run
// has passed: TestMain may count on the tests that were left out, and is for Whole to judge.
func (p *Program) Plain(ctx context.Context, limit time.Duration, env ...string) (PlainRun, error) {
	process, err := p.prepare([]string{"-test.paniconexit0", "-test.v"}, env)
	if err != nil {
		return PlainRun{}, err
	}
	run, err := p.finish(ctx, process, limit)
	if run.Epilogue != "" && p.Setup.Test != "" {
		run.Passed, run.Died = true, false
	}
	run.Skipped = run.Passed && strings.Contains(run.Output, "--- SKIP: "+p.Setup.Test+" (") &&
		!strings.Contains(run.Output, "--- PASS: "+p.Setup.Test+" (") // another test of that name
	return run, err
}

// Whole runs all that p's arguments select once, with the flags of go test and no others. In virtual
// time, the default policy controls the process, and its sleeps cost nothing.
func (p *Program) Whole(ctx context.Context, virtual bool, limit time.Duration) (PlainRun, error) {
	process, err := p.prepare([]string{"-test.paniconexit0"}, nil)
	if err != nil {
		return PlainRun{}, err
	}
	if virtual {
		variable, err := writeJob(process.file(jobFile), &wire.Setup{Whole: true, Roots: p.Setup.Roots, Epoch: NewEpoch(), Rules: abi.NewestRules})
		if err != nil {
			process.remove()
			return PlainRun{}, err
		}
		process.cmd.Env = append(process.cmd.Env, variable)
	}
	return p.finish(ctx, process, limit)
}

// finish starts a process, and gives it up to limit to end.
func (p *Program) finish(ctx context.Context, process *process, limit time.Duration) (PlainRun, error) {
	if err := process.start(); err != nil {
		return PlainRun{}, err
	}
	defer process.remove()
	var run PlainRun
	if !process.await(ctx, limit) {
		if ctx.Err() != nil {
			if !interrupt(process.cmd.Process) || !process.await(context.Background(), time.Second) {
				process.kill()
			}
			return run, ctx.Err()
		}
		run.TimedOut = true
		process.dump()
	}
	state := process.cmd.ProcessState
	run.Output, run.Passed = asides.ReplaceAllString(process.takeOutput(), ""), state.Success()
	run.Refused = strings.Contains(run.Output, abi.Offline)
	run.Died = !run.Passed && !run.TimedOut && !strings.Contains(run.Output, "--- FAIL: ")
	if run.Died {
		run.Epilogue = epilogue(run.Output, state.String())
	}
	if run.TimedOut {
		run.Stuck = runningStack(run.Output, p.classifier()).Site()
	}
	return run, nil
}

var (
	// asides are what package testing prints for -shuffle and -cover. They say nothing of a failure.
	asides  = regexp.MustCompile(`(?m)^(-test\.shuffle -?\d+|coverage: (\S+% of statements.*|\[no statements\]))\r?\n`)
	started = regexp.MustCompile(`(?m)^=== RUN +(\S+)$`)
	// A test's own output may leave a line unfinished before this one.
	allPassed = regexp.MustCompile(`(?m)PASS\r?$`)
)

// epilogue returns what follows the line by which package testing says that all is well, or "" if
// there is none. Under -test.v, it is not misled by a test that prints such a line and dies.
func epilogue(output, status string) string {
	lines := allPassed.FindAllStringIndex(output, -1)
	if len(lines) == 0 {
		return ""
	}
	end := lines[len(lines)-1][1]
	for _, test := range started.FindAllStringSubmatch(output[:end], -1) {
		if !strings.Contains(output, ": "+test[1]+" (") {
			return ""
		}
	}
	return strings.TrimSpace(strings.TrimSpace(output[end:]) + "\n" + status)
}
