// Package handover lets the command line and a test that calls package sched talk through a folder.
// Such a test leads its own searches, so the command line runs it plainly and gathers the results.
package handover

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/racerepro/racerepro/internal/files"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/target"
)

// Variable names the environment variable that holds the folder.
const Variable = "RACEREPRO_HANDOVER"

// Terms is what the command line tells such a test.
type Terms struct {
	Target *target.Target
	pipeline.Overrides
	// DefaultSeed applies unless Overrides or the test has a seed.
	DefaultSeed uint64
	Output      pipeline.Output
	Parallel    int
	// Ends, if set, is when the test's share of -budget does. At Killed its process is ended, with whatever it has not handed in.
	Ends, Killed time.Time
	// SkipFind ends a test, as skipped, at its first call of sched.Find.
	SkipFind bool
	// Verbose says that the user gave -v.
	Verbose bool

	dir   string
	calls atomic.Int64
}

// CallResult is the outcome of one call of package sched.
type CallResult struct {
	// Find says that the test judges the result itself.
	Find   bool
	Result report.Result
	// Problem is an error of racerepro's or the machine's.
	Problem string
}

const settingsFile = "settings"

// Offer writes h to a new folder, and returns the entry of the environment that leads to it.
func (h *Terms) Offer() (env string, err error) {
	if h.dir, err = os.MkdirTemp(h.Target.Scratch, "handover"); err != nil {
		return "", err
	}
	return Variable + "=" + h.dir, writeJSON(filepath.Join(h.dir, settingsFile), h)
}

// Accept reads what Offer wrote.
func Accept(dir string) (*Terms, error) {
	h := &Terms{dir: dir}
	return h, readJSON(filepath.Join(dir, settingsFile), h)
}

// Answer passes a result to the command line.
func (h *Terms) Answer(r *CallResult) error {
	return writeJSON(filepath.Join(h.dir, fmt.Sprintf("result-%09d", h.calls.Add(1))), r)
}

// Answers returns the results so far, in order.
func (h *Terms) Answers() ([]CallResult, error) {
	var results []CallResult
	for n := 1; ; n++ {
		var r CallResult
		if err := readJSON(filepath.Join(h.dir, fmt.Sprintf("result-%09d", n)), &r); os.IsNotExist(err) {
			return results, nil
		} else if err != nil {
			return nil, err
		}
		results = append(results, r)
	}
}

func writeJSON[T Terms | CallResult](path string, value *T) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return files.WriteAtomic(path, content)
}

func readJSON[T Terms | CallResult](path string, value *T) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, value)
}
