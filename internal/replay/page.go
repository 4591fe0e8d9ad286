package replay

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/timeline"
)

// Page returns the timeline of a replayed recording. It rewrites the paths in the replay's trace.
func (replay *Replay) Page(r *recording.Recording, command string) ([]byte, error) {
	sources, trace := replay.Target.Sources(), replay.Run.Trace
	page := timeline.Page{Title: r.Name() + ": " + string(r.Finding.Kind), Command: command, Failing: -1}
	names := report.Names(&trace, nil)
	if f := replay.Finding; f != nil {
		e := report.Explain(f, replay.Run.Witness(), sources)
		page.Title, page.Summary, names = r.Name()+": "+string(f.Kind), e.Head, e.Names
		page.Failing = failingStep(f, &trace)
	}
	if result := &replay.Result; result.Verdict != report.Fail {
		page.Notice = "This is not the recorded failure: " + result.Message
	} else if result.Diverged > 0 {
		page.Notice = fmt.Sprintf("The code has changed: this run left the recording at step %d.", result.Diverged)
	} else if replay.Run.Death != nil {
		page.Notice = "The process died, so its steps are lost."
	}
	for i := range trace.Goroutines {
		trace.Goroutines[i].Name = names[i]
	}
	dropIdleResidents(&trace)
	for i, step := range trace.Steps {
		if taken := sources.CaseTaken(&trace, step); taken != "" {
			trace.Steps[i].Note = strings.TrimSpace(taken + " " + step.Note)
		}
	}
	for i := range trace.Logs {
		trace.Logs[i].Text = sources.Scrub(trace.Logs[i].Text)
	}
	files := map[string]string{}
	for _, stack := range trace.Stacks {
		for i := range stack {
			short := sources.Scrub(stack[i].File)
			files[short], stack[i].File = stack[i].File, short
		}
	}
	page.Trace, page.Source = trace, func(file string) []string { return sources.Lines(files[file]) }
	var content bytes.Buffer
	err := timeline.Write(&content, page)
	return content.Bytes(), err
}

// failingStep returns the index of the last step, up to the finding, that one of its culprits took.
func failingStep(f *finding.Finding, trace *model.Trace) int {
	last := min(f.Step, len(trace.Steps)) - 1
	for i := last; i >= 0; i-- {
		for _, p := range f.Parties {
			if p.ID == trace.Steps[i].Goroutine && !p.Bystander {
				return i
			}
		}
	}
	return last
}

// dropIdleResidents removes the lanes of goroutines from before the run that take no step in it.
func dropIdleResidents(trace *model.Trace) {
	active := make([]bool, len(trace.Goroutines))
	for _, step := range trace.Steps {
		active[step.Goroutine] = true
	}
	var kept []model.Goroutine
	lane := make([]int, len(active))
	for id, g := range trace.Goroutines {
		if lane[id] = len(kept); active[id] || !strings.HasPrefix(g.Path, "init") {
			kept = append(kept, g)
		}
	}
	trace.Goroutines = kept
	for i := range trace.Steps {
		trace.Steps[i].Goroutine = lane[trace.Steps[i].Goroutine]
	}
	for i := range trace.Holds {
		trace.Holds[i].Goroutine = lane[trace.Holds[i].Goroutine]
	}
	for i := range trace.Logs {
		trace.Logs[i].Goroutine = lane[trace.Logs[i].Goroutine]
	}
}
