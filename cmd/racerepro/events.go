package main

import (
	"github.com/racerepro/racerepro/internal/gojson"
	"github.com/racerepro/racerepro/internal/suite"
)

// eventWriter turns a suite's events into those of -go-json.
//
// There, all output belongs to a package that has started and not ended. So what the command prints between
// packages waits for the next, and the last package ends only after the command's summary.
type eventWriter struct {
	gojson.Stream
	// last is the import path of the last package, and ending how that has ended, once it has.
	last   string
	ending *gojson.Summary
	// text and problems wait for a package.
	text     []byte
	problems []error
}

func (w *eventWriter) Write(text []byte) (int, error) {
	w.text = append(w.text, text...)
	return len(text), nil
}

func (w *eventWriter) add(e suite.Event, coverage string) {
	if e.Err != nil {
		w.problems = append(w.problems, e.Err)
	}
	if e.Test != nil {
		w.enter(e.Test.Package)
		w.Test(e.Test)
	}
	if p := e.Package; p != nil {
		for _, note := range p.Notes {
			w.text = append(w.text, "note: "+note+"\n"...)
		}
		w.enter(p.ImportPath)
		summary := gojson.Summary{HasTests: p.HasTests, Elapsed: p.Elapsed, Coverage: coverage}
		if p.ImportPath == w.last {
			w.ending = &summary
		} else {
			w.Leave(summary)
		}
	}
}

func (w *eventWriter) enter(name string) {
	w.Enter(name)
	w.Output(string(w.text))
	for _, problem := range w.problems {
		w.Problem(problem)
	}
	w.text, w.problems = nil, nil
}

func (w *eventWriter) close() {
	w.Output(string(w.text))
	if w.ending != nil {
		w.Leave(*w.ending)
	}
	w.Abandon()
}
