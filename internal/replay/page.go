package replay

import (
	"bytes"
	"fmt"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/timeline"
)

// Page returns the timeline of a replayed recording. It rewrites the paths and texts in the replay's trace.
func (replay *Replay) Page(r *recording.Recording, command string) ([]byte, error) {
	sources, trace := replay.Target.Sources(), replay.Run.Trace
	page := timeline.Page{Title: r.Name() + ": " + string(r.Finding.Kind), Command: command, Failing: -1, Cases: map[int]string{}}
	names := report.Names(&trace, nil)
	if f := replay.Finding; f != nil {
		e := report.Explain(f, replay.Run.Witness(), sources)
		page.Title, page.Summary, names = r.Name()+": "+string(f.Kind), e.Head, e.Names
		page.Failing, page.Past, page.Culprits = failingStep(f, &trace), report.CausalPast(f, &trace), report.Involved(f, &trace)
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
	for i, step := range trace.Steps {
		if taken := sources.CaseTaken(&trace, step); taken != "" {
			page.Cases[i] = taken
		}
	}
	for i, log := range trace.Logs {
		trace.Logs[i].Text = sources.Scrub(report.Relabel(log.Text, names))
	}
	for i, f := range trace.Faults {
		trace.Faults[i].What, trace.Faults[i].Detail = sources.Scrub(trace.Sentence(f)), ""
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
	last := trace.Count(f.Step) - 1
	for i := last; i >= 0; i-- {
		for _, p := range f.Parties {
			if p.ID == trace.Steps[i].Goroutine && !p.Bystander {
				return i
			}
		}
	}
	return last
}
