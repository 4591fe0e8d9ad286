package pipeline

// Giving each finding a recording and a seed, by which it can be run again.

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/racerepro/racerepro/internal/files"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/triage"
)

// keep describes some of all the cases, and saves their recordings. The findings are complete even if saving fails.
func (p *Pipeline) keep(r Request, cases, all []*triage.Case) ([]report.Finding, error) {
	findings := []report.Finding{}
	var problems []error
	for i, c := range cases {
		f := p.describe(r.Subject, c)
		if !c.Replayed { // a replay has its recording or its seed already
			statement := p.statement(c, all)
			path, err := p.save(record(r, c, &f, statement), c, r.Output, i == 0)
			if err == nil {
				f.File = path
			}
			problems = append(problems, err)
			f.Run, f.Seed = c.Runs, token(r.Subject, c, statement).String()
			f.Replay = p.commands(r.Subject, &f, r.Output)
		}
		findings = append(findings, f)
	}
	return findings, errors.Join(problems...)
}

// statement tells a finding from others with its key, if there are any.
func (p *Pipeline) statement(c *triage.Case, cases []*triage.Case) string {
	hasTwin := c.Run.HasTwin(&c.Finding) || slices.ContainsFunc(cases, func(other *triage.Case) bool { return other.IsTwinOf(&c.Finding) })
	if !hasTwin {
		return ""
	}
	return p.Target.Sources().Statement(&c.Finding)
}

func record(r Request, c *triage.Case, f *report.Finding, statement string) *recording.Recording {
	summary := recording.Finding{Kind: f.Kind, Severity: f.Severity, Message: f.Message, Functions: f.Functions, Statement: statement}
	recorded := recording.New(r.Subject, &c.Schedule, c.Run.Witness(), summary)
	recorded.Stall = max(recorded.Stall, recording.Duration(r.Config.Stall))
	recorded.Report, recorded.Exact, recorded.Inexact = f.Report, f.Exact, f.Reason
	return recorded
}

func token(s recording.Subject, c *triage.Case, statement string) recording.Token {
	return recording.Token{
		Schedule: c.Original, Epoch: c.Run.Epoch, Call: s.Call,
		Finding: recording.Digest(c.Key() + statement), Print: recording.ShortPrint(c.OriginalPrint), Severity: c.Severity(),
	}
}

// save stores a recording where o wants it, and returns its path.
func (p *Pipeline) save(r *recording.Recording, c *triage.Case, o Output, leads bool) (string, error) {
	switch {
	case o.File != "" && leads:
		return o.File, r.Save(o.File)
	case o.Discard:
		return "", nil
	case o.Dir != "":
		path := filepath.Join(o.Dir, recording.TestInPath(r.Test)+"-"+r.FileName())
		return path, r.Save(path)
	case c.File != "":
		return c.File, nil
	}
	lasting := isFailure(c) || o.Commit && o.Fails(c)
	if lasting && p.Target.InMainModule && !o.Cache {
		path := filepath.Join(recording.Dir(p.Target.Dir, r.Test), r.FileName())
		if err := r.Save(path); !files.ReadOnly(err) {
			return path, err
		}
	}
	cache, err := files.CacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, "recordings", filepath.FromSlash(r.Package), recording.TestInPath(r.Test), r.FileName())
	return path, r.Save(path)
}
