// Package recording reads and writes the files and the seed tokens from which a run is replayed.
package recording

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Format is the version that this package writes, and the newest that it reads.
const Format = 2

// Recording is one failing run. docs/recordings.md describes the fields.
type Recording struct {
	Format int `json:"format"`
	// Rules is the revision of the engine's rules, and Go the release that built the test. Format 1 has neither.
	Rules abi.Rules `json:"rules,omitempty"`
	Go    string    `json:"go,omitempty"`
	Subject
	Environment
	Stall   Duration `json:"stall"`
	Finding Finding  `json:"finding"`
	// Report is what was printed when it was found.
	Report []string `json:"report"`

	Start    time.Time `json:"start"`
	Random   uint64    `json:"random,string"`
	Patience int       `json:"patience,omitempty"`
	// CutoffSteps and CutoffTime say when to call the run endless.
	CutoffSteps int         `json:"cutoff_steps,omitempty"`
	CutoffTime  Duration    `json:"cutoff_time,omitempty"`
	Schedule    []Departure `json:"schedule"`
	// Seed stands in for Schedule when the process died before it could report one.
	Seed string `json:"seed,omitempty"`

	// Deciding is set if a run with those two steps swapped has passed. CutShort says that shrinking ran out of budget.
	Deciding *Pair `json:"deciding,omitempty"`
	CutShort bool  `json:"cut_short,omitempty"`

	Preemptions int      `json:"preemptions"`
	Exact       bool     `json:"exact"`
	Inexact     string   `json:"inexact,omitempty"`
	Steps       int      `json:"steps"`
	Fingerprint string   `json:"fingerprint"`
	Trail       []string `json:"trail"`
}

// Subject is the code that a recording runs, and how that is built.
type Subject struct {
	Package string `json:"package"`
	Test    string `json:"test"`
	Call
	Race    bool   `json:"race"`
	Mem     bool   `json:"mem"`
	Tags    string `json:"tags"`
	Short   bool   `json:"short,omitempty"`
	Verbose bool   `json:"verbose,omitempty"`
	// Flags are the other build flags that can change what the code does, and Parallel is -parallel, or 0.
	Flags    []string `json:"flags,omitempty"`
	Parallel int      `json:"parallel,omitempty"`
	// Run and Skip are the flags of those names, where they select subtests.
	Run  string `json:"run,omitempty"`
	Skip string `json:"skip,omitempty"`
	Network
}

// Network holds the flags of these names.
type Network struct {
	Split   bool `json:"split,omitempty"`
	Offline bool `json:"offline,omitempty"`
}

// Environment is what the run read of its own.
type Environment struct {
	Zone  string   `json:"zone,omitempty"`
	Unset []string `json:"unset,omitempty"`
}

func environmentOf(p model.Premises) Environment { return Environment{Zone: p.Zone, Unset: p.Unset} }

// premises takes a missing revision for the first, which had no number.
func (e Environment) premises(rules abi.Rules) model.Premises {
	return model.Premises{Rules: max(rules, abi.Rules1), Zone: e.Zone, Unset: e.Unset}
}

// Call holds what a test's name leaves open: the other tests in its process, or a call of package sched.
type Call struct {
	// Tests are those in the run, in order, and After those that the process runs once beforehand.
	// Both are empty for a test that runs alone, unless another has its name: see wire.External.
	Tests []string `json:"tests,omitempty"`
	After []string `json:"after,omitempty"`
	// Subtest is the name of the subtest that makes the call, without that of the test.
	Subtest string `json:"subtest,omitempty"`
	// N counts the calls in that test or subtest, from 1. It is 0 if the whole test was explored.
	N int `json:"call,omitempty"`
	// Input is what rapid drew, for prop.Check.
	Input []byte `json:"input,omitempty"`
	// Earlier holds what the test's earlier calls of sched.Find returned.
	Earlier []Earlier `json:"earlier,omitempty"`
}

// Earlier is the result of a call, as JSON.
type Earlier struct {
	Test   string `json:"test"`
	N      int    `json:"call"`
	Result string `json:"result"`
}

// Name returns the full name of the test or subtest.
func (s *Subject) Name() string {
	if s.Subtest == "" {
		return s.Test
	}
	return s.Test + "/" + s.Subtest
}

// Finding is what went wrong.
type Finding struct {
	Kind      finding.Kind     `json:"kind"`
	Severity  finding.Severity `json:"severity"`
	Message   string           `json:"message"`
	Functions []string         `json:"functions"`
	// Statement tells apart leaks from one function.
	Statement string `json:"statement,omitempty"`
}

// Departure is a decision that differs from the default policy's.
type Departure struct {
	Goroutine string `json:"goroutine"`
	Site      string `json:"site"`
	Op        string `json:"op"`
	Nth       int    `json:"nth"`
	Pick      int    `json:"pick,omitempty"`
	Stalls    int    `json:"stalls,omitempty"`
	Run       string `json:"then,omitempty"`
}

// Pair is two steps whose order decides a finding. Its fields are those of model.Diagnosis.
type Pair struct {
	First  int `json:"first"`
	Second int `json:"second,omitempty"`
	Held   int `json:"held,omitempty"`
}

func (r *Recording) diagnosis() model.Diagnosis {
	d := model.Diagnosis{CutShort: r.CutShort}
	if p := r.Deciding; p != nil {
		d.First, d.Second, d.Held, d.Confirmed = p.First, p.Second, p.Held, true
	}
	return d
}

// Duration is written as in "100ms".
type Duration time.Duration

// Duration returns d in the standard type.
func (d Duration) Duration() time.Duration { return time.Duration(d) }

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = Duration(parsed)
	return err
}

// Fingerprint formats a run's hash.
func Fingerprint(hash uint64) string { return fmt.Sprintf("%016x", hash) }

// New records that a run of s showed f. The caller adds the texts, and whether it is exact.
func New(subject Subject, s *model.Schedule, run *model.Witness, f Finding) *Recording {
	f.Functions = append([]string{}, f.Functions...) // written as [], never null
	r := &Recording{
		Format: Format, Rules: s.Revision(), Go: run.Record.Go, Environment: environmentOf(s.Premises),
		CutoffSteps: s.Cutoff.Steps, CutoffTime: Duration(s.Cutoff.StepTime),
		Subject: subject, Stall: Duration(s.Stall), Finding: f,
		Start: time.Unix(0, run.Epoch).UTC(), Random: s.Seed, Patience: s.Patience,
		Schedule: departures(s.Departures), Preemptions: run.Record.Preemptions,
		Steps: run.Steps, Fingerprint: Fingerprint(run.Fingerprint), Trail: encodeTrail(run.Record.Trail),
	}
	d := run.Trace.Diagnosis
	r.CutShort = d.CutShort
	if d.Confirmed {
		r.Deciding = &Pair{d.First, d.Second, d.Held}
	}
	if s.Strategy != model.Script {
		r.Seed = Token{Schedule: *s, Epoch: run.Epoch}.String()
	}
	return r
}

func departures(all []model.Departure) []Departure {
	list := make([]Departure, len(all))
	for i, d := range all {
		list[i] = Departure{d.Goroutine, d.Site, d.What, d.Nth, d.Pick, d.Stalls, d.Run}
	}
	return list
}

// Faults returns how many faults the run has injected.
func (r *Recording) Faults() int { return model.CountFaults(modelDepartures(r.Schedule)) }

func modelDepartures(all []Departure) []model.Departure {
	var list []model.Departure
	for _, d := range all {
		place := model.Place{Goroutine: d.Goroutine, Site: d.Site, What: d.Op, Nth: d.Nth}
		list = append(list, model.Departure{Place: place, Pick: d.Pick, Stalls: d.Stalls, Run: d.Run})
	}
	return list
}

// Key is that of the recorded finding.
func (r *Recording) Key() string { return finding.Key(r.Finding.Kind, r.Finding.Functions) }

// Known returns the recording, which has been validated, as a schedule to run.
func (r *Recording) Known(file string) model.Known {
	trail, _ := decodeTrail(r.Trail) // validated
	k := model.Known{
		File: file, Epoch: r.Start.UnixNano(), Diagnosis: r.diagnosis(),
		Expected: model.Expected{Key: r.Key(), Steps: r.Steps, Trail: trail},
		Schedule: model.Schedule{
			Premises: r.premises(r.Rules), Strategy: model.Script, Seed: r.Random, Stall: int64(r.Stall), Patience: r.Patience,
			Cutoff: model.Cutoff{Steps: r.CutoffSteps, StepTime: int64(r.CutoffTime)}, Departures: modelDepartures(r.Schedule),
		},
	}
	if token, err := ParseToken(r.Seed); err == nil {
		k.Schedule = token.Schedule
	}
	return k
}

// FileName is the same for every recording of one finding, so that a newer one replaces an older.
func (r *Recording) FileName() string {
	identity := fmt.Sprintf("%q %d %q %q %t %t %q", r.Subtest, r.N, r.Finding.Kind, r.Finding.Functions, r.Race, r.Mem, r.Tags) + r.Finding.Statement
	if len(r.Tests) == 1 { // another test may have the same name
		identity += r.Tests[0]
	}
	if r.Split {
		identity += " split"
	}
	return string(r.Finding.Kind) + "-" + strconv.FormatUint(uint64(hash24(r.Package+r.Test+identity))|1<<24, 16)[1:] + ".json"
}

// A trail is written as two letters per entry, 48 entries to a line.
const (
	trailLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	trailLine    = 48
)

func encodeTrail(trail []uint16) []string {
	lines := []string{}
	for part := range slices.Chunk(trail, trailLine) {
		var line []byte
		for _, entry := range part {
			line = append(line, trailLetters[entry>>6&63], trailLetters[entry&63])
		}
		lines = append(lines, string(line))
	}
	return lines
}

func decodeTrail(lines []string) ([]uint16, bool) {
	text := strings.Join(lines, "")
	trail := make([]uint16, 0, len(text)/2)
	for ; len(text) >= 2; text = text[2:] {
		high, low := strings.IndexByte(trailLetters, text[0]), strings.IndexByte(trailLetters, text[1])
		if high < 0 || low < 0 {
			return nil, false
		}
		trail = append(trail, uint16(high<<6|low))
	}
	return trail, text == ""
}
