package verify

// What a test does in a few traced runs with no stall: where it pauses, and how far it gets.

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/runner"
)

// A pause is a place at which a run waits until the clock wakes it. A timeout that never expires is none.
type pause struct {
	statement
	inTest bool
}

type survey struct {
	runs int
	// pauses holds the most time that one run spent in each.
	pauses map[pause]time.Duration
	// longest is the virtual time of the longest run that passed.
	longest time.Duration
	// always and ever hold the test's own go statements and calls of t.Run that every run reached, and any did.
	always, ever map[statement]model.Frame
	// skips holds the calls of Skip and Skipf that any run logged. Only those show that a subtest was skipped.
	skips map[statement]model.Frame
	// These say that some run passed, skipped itself, or made system calls.
	passed, skipped, syscalls bool
}

func (c *comparison) surveyBothSides(ctx context.Context) (err error) {
	f := c.failure
	if f == nil {
		return nil
	}
	const nearby = 6
	schedules := f.around(c.now.Options.DefaultSeed)
	schedules = schedules[:min(nearby, len(schedules))]
	series := model.Search{Strategy: model.Auto, Seed: c.now.Options.DefaultSeed}
	for number := range strategy.LearningRuns {
		var known model.Known
		strategy.Derive(&known.Schedule, &series, number)
		schedules = slices.Insert(schedules, min(2*number+1, len(schedules)), known) // a slow test gets some of each
	}
	if f.before, err = c.base.survey(ctx, f.recording, schedules); err != nil {
		return err
	}
	f.after, err = c.now.survey(ctx, f.recording, schedules)
	return err
}

func newSurvey() *survey {
	return &survey{pauses: map[pause]time.Duration{}, ever: map[statement]model.Frame{}, skips: map[statement]model.Frame{}}
}

func (s side) survey(ctx context.Context, r *recording.Recording, schedules []model.Known) (*survey, error) {
	const leastRuns = 2
	found, source, began := newSurvey(), s.source(), time.Now()
	for i, known := range schedules {
		if i >= leastRuns && time.Since(began) > countingTime {
			break
		}
		known.Schedule.Stall = 0
		run, err := s.trace(ctx, r, known)
		if _, absent := errors.AsType[runner.StartError](err); absent { // the test no longer makes that call of package sched
			break
		}
		if err != nil {
			return nil, err
		}
		found.add(source, run)
	}
	return found, nil
}

var skipCall = regexp.MustCompile(`\.Skipf?\(`)

func (s *survey) add(source source, run *runner.Run) {
	if run.Death != nil || run.Stopped() {
		return
	}
	if run.Passed {
		s.passed = true
		s.longest = max(s.longest, duration(testSteps(&run.Trace)))
	}
	s.skipped = s.skipped || run.Skipped
	s.syscalls = s.syscalls || run.Syscalls
	for at, length := range source.pauses(run) {
		s.pauses[at] = max(s.pauses[at], length)
	}
	for _, at := range source.loggers(strings.Join(run.Record.Logs, "")) {
		if line := source.statement(at); skipCall.MatchString(line.text) {
			s.skips[line] = at
		}
	}
	reached := map[statement]model.Frame{}
	for _, g := range run.Trace.Goroutines {
		if at := run.Trace.Stacks[g.Spawn].Site(); inTest(at) {
			reached[source.statement(at)] = at
		}
	}
	maps.Copy(s.ever, reached)
	if s.runs++; s.runs == 1 {
		s.always = reached
	}
	maps.DeleteFunc(s.always, func(at statement, _ model.Frame) bool { return reached[at] == model.Frame{} })
}

// testSteps leaves out what follows the last step of the test's own goroutine.
func testSteps(t *model.Trace) []model.Step {
	for i, step := range slices.Backward(t.Steps) {
		if step.Goroutine == t.Steps[0].Goroutine {
			return t.Steps[:i+1]
		}
	}
	return nil
}

func duration(steps []model.Step) time.Duration {
	if len(steps) == 0 {
		return 0
	}
	return time.Duration(steps[len(steps)-1].Time)
}

// pauses puts each jump of the clock down to the goroutine that it wakes.
func (s source) pauses(run *runner.Run) map[pause]time.Duration {
	const leastJump = 10 * time.Microsecond // reading the clock moves it too
	lengths := map[pause]time.Duration{}
	steps := testSteps(&run.Trace)
	for i := 1; i < len(steps); i++ {
		step := steps[i]
		jump := time.Duration(step.Time - steps[i-1].Time)
		mayBeRealTime := run.Inexact.Text != "" && step.Op != abi.OpSleep
		if jump < leastJump || mayBeRealTime {
			continue
		}
		stack := step.Stack
		if step.Op == abi.OpStart { // by time.AfterFunc
			stack = run.Trace.Goroutines[step.Goroutine].Spawn
		}
		at := run.Trace.Stacks[stack].Site()
		lengths[pause{s.statement(at), inTest(at)}] += jump
	}
	return lengths
}

// pausesAddedTo returns the time spent in pauses that are new or longer, in the program and in the test.
func (s *survey) pausesAddedTo(base *survey) (inProgram, inTest time.Duration) {
	for at, length := range s.pauses {
		switch was := base.pauses[at]; {
		case length <= was+was/10:
		case at.inTest:
			inTest += length
		default:
			inProgram += length
		}
	}
	return inProgram, inTest
}
