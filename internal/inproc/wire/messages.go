// Package wire holds the messages between a search and its workers, and their encoding.
package wire

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/globals"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// PipesVariable names the environment variable that makes a hooked test binary a worker. It holds
// the descriptors to read from and to write to, separated by a comma.
const PipesVariable = abi.WorkerVariable

// JobVariable can stand in for it, and names a file that holds a Setup and one Job. The answers go nowhere.
const JobVariable = "RACEREPRO_WORKER_JOB"

// LostDescriptors is what a worker prints last if the test has closed its pipes.
const LostDescriptors = "it closes or replaces a descriptor that racerepro or the Go runtime holds"

// Setup is the first message to a worker.
type Setup struct {
	// Test is the top-level test to run. If it is empty, the worker lists the tests.
	Test string
	// Tests, if set, stands in for Test. Each run has them all, in order, as package testing runs them.
	Tests []string
	// After holds the tests to run beforehand, once in the process, under the default policy.
	After []string
	// Whole leaves the binary to run its tests by itself, under the default policy. There are no jobs.
	Whole bool
	// Call is the call of package sched to explore. If its N is 0, the whole test is explored.
	Call Call
	// Earlier holds the results of the calls that the test makes before it reaches Call.
	Earlier []Call
	// Roots are the folders of the user's code.
	Roots []string
	// Epoch is the wall-clock time at which the process starts, in Unix nanoseconds.
	Epoch int64
	Rules abi.Rules
	// TempDir is a folder that belongs to this process alone, or empty.
	TempDir string
	// Copies asks that jobs be done in copies of the process, if it can make any. See Reply.Renewed.
	Copies bool
}

// External follows the name of a test in the external test package, if the package itself has a test
// of that name too. Setup.Tests, Setup.After and Hello.Tests name tests in this way.
const External = "#external"

// Call is the Nth call of sched.Explore, sched.Find or prop.Check in a test or subtest, from 1.
type Call struct {
	Test   string
	N      int
	Result string
}

// The parts that a call of package sched can play in a hooked binary.
const (
	RoleSearch = ""       // this process is no worker, so the call leads a search
	RoleServed = "served" // the call's body has been explored here
	RolePassed = "passed" // the worker is on its way to another call
)

// Hello is a worker's first message.
type Hello struct {
	// Tests and Others, which are examples and fuzz tests, answer a request for a list.
	Tests, Others []string
	Problem       string
}

// Job asks a worker for one run of Schedule, or for Count runs of Search.
type Job struct {
	Schedule model.Schedule
	Detail   Detail

	Search               model.Search
	First, Stride, Count int

	// Counting asks for every finding of every run, not only the first of each.
	Counting bool
	// Last says that no later job may find what this one leaves in the process.
	Last bool

	// Input is handed to the body.
	Input []byte
	// Limit bounds the real time of one run, in nanoseconds.
	Limit  int64
	Stop   Stop
	Survey Survey
	// Globals comes with a worker's first job that WatchesState.
	Globals globals.Layout
	// StateIgnored spares the look at them after the run, which can cost a hundred runs.
	StateIgnored bool
}

// WatchesState reports whether the outcome may say that the process KeepsState. Only a profiled run's is sure to.
func (j *Job) WatchesState() bool { return j.Detail == Profiled || j.Schedule.Strategy == model.Guide }

// Stop is a place at which to wait for a debugger: before Step, counted from 1, or if For is set,
// at the finding of that kind after Step, in the goroutine numbered In.
type Stop struct {
	Step, In int
	For      finding.Kind
}

// Detail says how much of a run to describe.
type Detail uint8

// The levels of detail. Traced includes Recorded.
const (
	Bare Detail = iota
	Profiled
	Recorded
	Traced
)

// Reply answers a Job.
type Reply struct {
	// Outcome describes the last run made.
	Outcome Outcome
	// News holds the runs of a series that showed something that the ones before had not.
	News []News
	// Lessons likewise holds those that showed a new order, milestone or cycle.
	Lessons []Lesson
	Runs    int
	Steps   int64
	// Spent asks for a new process: this one is too full of what earlier runs left behind.
	Spent bool
	// Renewed says that the worker has seen to that, or to Job.Last, by itself. It is as it was before its first job.
	Renewed bool
}

// News is what one run added.
type News struct {
	// Runs and Steps count from the start of the job, this run included.
	Runs  int
	Steps int64
	Facts
}

// Lesson is what one run taught. Runs is as in News.
type Lesson struct {
	Runs int
	model.Lesson
}

// Facts is what a search needs to know of a run.
type Facts struct {
	Findings []finding.Finding
	// Ended identifies the go statements whose goroutines all ended.
	Ended    []uint64
	Observed []string
	// Passed says that the test returned without failing, and Skipped that it skipped itself.
	Passed, Skipped bool
	// Unfinished says why the run was given up, Uncontrolled why the test cannot be controlled, and
	// Inexact why the run may not repeat.
	Unfinished, Uncontrolled, Inexact model.Remark
	// Unvaried names a kind of event in the run whose alternatives no search tries.
	Unvaried model.Remark
	// Foreign says that the run met a goroutine of an earlier one.
	Foreign bool
	// Restarted says that a simulated host has run its main more than once.
	Restarted bool
	// Nested says that the test calls package sched.
	Nested bool
}

// Stopped reports whether the engine ended the run without judging the test.
func (f *Facts) Stopped() bool {
	return f.Nested || f.Unfinished.Text != "" || f.Uncontrolled.Text != ""
}

// Outcome describes one run.
type Outcome struct {
	Facts
	// Returned says that the test got to its end, passing or not.
	Returned bool
	// Lasted is the virtual time that it took to get there, in nanoseconds.
	Lasted int64
	// Parallel counts the tests of Setup.Tests that called t.Parallel, if there are several.
	Parallel int
	Subtests Subtests
	model.Course
	// UserPrint covers only the steps in the user's own code, in any order.
	UserPrint uint64
	// Syscalls says that the program made system calls, and ReadClock that it read the clock.
	Syscalls, ReadClock bool
	// Unlisted names a choice that the run made without being able to list the alternatives.
	Unlisted model.Remark
	// KeepsState says that the run left something changed that a later one in its process could see.
	KeepsState bool
	// MayEnd says of an unfinished run that a timer or the outside might have ended it yet.
	MayEnd bool
	// Variables are those that the process has read, in a recorded run.
	Variables []model.Variable

	Profile model.Profile
	Lesson  model.Lesson
	Log     model.GuideLog
}
