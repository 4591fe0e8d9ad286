// Package report says what a search found: as JSON for scripts, and as text for people.
package report

import "github.com/racerepro/racerepro/internal/inproc/finding"

// The verdicts.
const (
	Pass         = "pass"
	Warn         = "warn"
	Fail         = "fail"
	Skip         = "skip"
	Inconclusive = "inconclusive"
	Fixed        = "fixed"
	NotFixed     = "not-fixed"
	Regressed    = "regressed"
)

// Result is the verdict on one test. Its JSON form is a promise to users: see docs/cli.md.
type Result struct {
	Package string       `json:"package"`
	Test    string       `json:"test"`
	Verdict string       `json:"verdict"`
	Kind    finding.Kind `json:"kind,omitempty"`
	Message string       `json:"message"`

	Runs      int     `json:"runs"`
	Steps     int64   `json:"steps"`
	Elapsed   float64 `json:"elapsed"`
	TotalRuns int     `json:"total_runs"`
	// Orders counts the distinct orders seen between two goroutines' operations on one object. OrdersGrowing
	// says that the later half of the runs added some.
	Orders        int  `json:"orders"`
	OrdersGrowing bool `json:"orders_growing"`

	Seed        string `json:"seed,omitempty"`
	File        string `json:"file,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	Preemptions *int   `json:"preemptions,omitempty"`
	Exact       *bool  `json:"exact,omitempty"`
	Reason      string `json:"reason,omitempty"`
	Exhaustive  bool   `json:"exhaustive"`
	// Sequential says that the test offers no choice, so that one run is enough. Thin says that it does, and
	// has had no more than a Handful.
	Sequential bool `json:"sequential,omitempty"`
	Thin       bool `json:"thin,omitempty"`
	// Shard is the value of -shard.
	Shard string `json:"shard,omitempty"`
	// Diverged is the step at which a replay left its recording.
	Diverged int `json:"diverged,omitempty"`
	// Plain says that the test ran once, uncontrolled.
	Plain bool `json:"plain,omitempty"`

	Findings []Finding `json:"findings"`
	Notes    []string  `json:"notes,omitempty"`
	// Sometimes lists the names given to sched.Sometimes.
	Sometimes []Sometimes `json:"sometimes,omitempty"`
	// Logs are shown under -v.
	Logs []string `json:"logs,omitempty"`
	// Unanswered says that an exhaustive search ran out of budget.
	Unanswered bool `json:"unanswered,omitempty"`
	// Undecided says that the verdict is inconclusive only because a checker ran out of budget.
	Undecided bool `json:"undecided,omitempty"`

	// Evidence and Base come from verify. Base is nil if the test did not fail there.
	Evidence string `json:"evidence,omitempty"`
	Base     *Base  `json:"base,omitempty"`
}

// Base is a test's failure at the base revision, which struck in Failures of Runs.
type Base struct {
	Kind     finding.Kind `json:"kind"`
	Message  string       `json:"message"`
	File     string       `json:"file,omitempty"`
	Runs     int          `json:"runs"`
	Failures int          `json:"failures"`
	Plain    bool         `json:"plain,omitempty"`
}

// Period is the number of runs per failure.
func (b *Base) Period() int { return (b.Runs + b.Failures/2) / b.Failures }

// Rate says how often the failure strikes.
func (b *Base) Rate() string {
	switch {
	case b.Plain:
		return "a plain run fails"
	case b.Failures == b.Runs:
		return "every run fails"
	case b.Period() == 1:
		return "most runs fail"
	}
	return "1 run in " + Number(b.Period()) + " fails"
}

// Finding is one thing wrong with a test.
type Finding struct {
	// ID lasts through other seeds and unrelated edits. Known says that the user has accepted it.
	ID    string `json:"id"`
	Known bool   `json:"known"`
	// Bug is equal for findings that seem to have one cause, in whichever test.
	Bug string `json:"bug,omitempty"`

	Kind     finding.Kind     `json:"kind"`
	Severity finding.Severity `json:"severity"`
	Message  string           `json:"message"`
	Seed     string           `json:"seed"`
	File     string           `json:"file"`

	Subtest     string   `json:"subtest,omitempty"`
	Functions   []string `json:"functions,omitempty"`
	Run         int      `json:"run"`
	Fingerprint string   `json:"fingerprint,omitempty"`
	Preemptions int      `json:"preemptions"`
	Faults      int      `json:"faults"`
	Exact       bool     `json:"exact"`
	Reason      string   `json:"reason,omitempty"`
	// Unshrunk says that no simpler run was looked for, and CutShort that the looking ended early.
	Unshrunk bool `json:"unshrunk,omitempty"`
	CutShort bool `json:"cut_short,omitempty"`
	// Stall is the seconds of stall that its run has, and OutsideTests says that no test file has a step that decides it.
	Stall        float64 `json:"stall,omitempty"`
	OutsideTests bool    `json:"outside_tests,omitempty"`
	// Source and Line locate the line most to blame.
	Source string `json:"source,omitempty"`
	Line   int    `json:"line,omitempty"`
	// Report holds the lines of the text report, and Replay the commands below it.
	Report []string `json:"report,omitempty"`
	Replay []string `json:"replay,omitempty"`
}

// Uncounted is the Preemptions of a run that left no record.
const Uncounted = -1

// Handful is the most runs that make no search: so many are needed only to learn about a test.
const Handful = 10

// The words for a search that was short of time.
const (
	TooFew = ", which is too few to say much"
	NoRun  = "no run finished within the budget"
)

// Unfinished returns the row of a test for which the budget had no time.
func Unfinished(pkg, test string) *Result {
	return &Result{Package: pkg, Test: test, Verdict: Inconclusive, Message: NoRun, Findings: []Finding{}}
}

// Skipped makes the result that of a test which skipped itself.
func (r *Result) Skipped() { r.Verdict, r.Message = Skip, "the test skipped itself" }

// Lead makes the result's own fields describe f.
func (r *Result) Lead(f Finding) {
	r.Kind, r.Message, r.Seed, r.File, r.Fingerprint, r.Reason = f.Kind, f.Message, f.Seed, f.File, f.Fingerprint, f.Reason
	r.Preemptions, r.Exact = &f.Preemptions, &f.Exact
	if f.Reason != "" && f.Seed != "" {
		r.Message += " (it may not replay: " + f.Reason + ")"
	}
}
