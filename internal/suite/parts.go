package suite

// Searching a test in parts.
//
// Slow subtests would leave each other few runs, and one that panics, in a way that is known, would keep
// those after it from running at all. The first run shows either. Each part is then a search of its own, of
// what -run or -skip can select, and the whole test is one more, since its subtests may meet.
//
// A subtest may rely on one before it. So a part that fails under every schedule tried is left to the
// search of the whole.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/target"
	"github.com/racerepro/racerepro/internal/timeshare"
)

// searchTest is Pipeline.Run for a test's own search, in as many parts as that takes.
func (p *Package) searchTest(ctx context.Context, request pipeline.Request) (*pipeline.Result, error) {
	saved, err := p.runSavedParts(ctx, &request)
	if last := len(saved) - 1; last >= 0 && saved[last].Row.Verdict == report.Fail {
		return saved[last], err
	}
	if err != nil {
		return nil, err
	}
	result, err := p.searchInParts(ctx, request)
	if result == nil || result.Outcome.Nested {
		return result, err
	}
	for _, part := range saved {
		row := report.Result{Verdict: report.Skip, Findings: part.Row.Findings, Notes: part.Row.Notes}
		if len(row.Findings) > 0 {
			row = part.Row
			row.Thin = false
		}
		result.Row = *report.Join(&result.Row, &row)
	}
	if result.Outcome.WantsParts() && request.Config.Shards <= 1 {
		result.Row.WarnUnreached()
	}
	return result, err
}

// runSavedParts runs the recordings that were made of some of the subtests, up to the first that fails.
// It leaves the others to the request.
func (p *Package) runSavedParts(ctx context.Context, request *pipeline.Request) (results []*pipeline.Result, err error) {
	subject := request.Subject
	isPart := func(r *recording.Recording) bool {
		_, named := target.NameOf(r.Run)
		return r.N == 0 && (r.Run != subject.Run || r.Skip != subject.Skip) && (named || subject.Run == "" && subject.Skip == "")
	}
	request.Picks = func(r *recording.Recording) bool { return !isPart(r) }
	paths, err := recording.Under(recording.Dir(p.Pipeline.Target.Dir, subject.Test))
	if err != nil {
		return nil, err
	}
	done := map[[2]string]bool{}
	for _, path := range paths {
		r, err := recording.Load(path)
		if err != nil {
			return nil, err
		}
		name, named := target.NameOf(r.Run)
		if !isPart(r) || done[[2]string{r.Run, r.Skip}] || named && !p.Options.Selects(name) {
			continue
		}
		done[[2]string{r.Run, r.Skip}] = true
		part := pipeline.Request{Subject: subject, Config: request.Config, Output: request.Output, Saved: true, Part: true}
		part.Subject.Run, part.Subject.Skip = r.Run, r.Skip
		part.Config.Runs, part.Config.Survey = 1, ""
		part.Picks = func(other *recording.Recording) bool { return other.Run == r.Run && other.Skip == r.Skip }
		result, err := p.Pipeline.Run(ctx, part)
		if result != nil {
			results = append(results, result)
		}
		if err != nil || result.Row.Verdict == report.Fail {
			return results, err
		}
	}
	return results, nil
}

// part is one search among those of a test.
type part struct {
	// name is what it searches, in words.
	name    string
	request pipeline.Request
	result  *pipeline.Result
	err     error
	// reliant says that it fails under every schedule tried.
	reliant bool
}

func (p *Package) searchInParts(ctx context.Context, request pipeline.Request) (*pipeline.Result, error) {
	first, err := p.Pipeline.Run(ctx, request)
	if err != nil || first.Outcome.Nested || !first.Outcome.WantsParts() || first.Row.Verdict == report.Fail || ctx.Err() != nil {
		if first != nil && ctx.Err() == nil {
			first.Outcome.Subtests, first.Outcome.Blocker = nil, ""
		}
		return first, err
	}
	request.Saved, request.Part, request.OrPlainly = false, true, false
	parts := p.divide(request, first.Outcome)
	whole := &part{name: "the whole test", request: request}
	whole.request.Config.Survey = ""
	p.searchParts(ctx, append(slices.Clone(parts), whole), request.Config, first.Outcome.Elapsed)

	var problems []error
	for _, part := range append(parts, whole) {
		if part.result != nil && part.result.Outcome.Nested {
			return part.result, nil
		}
		problems = append(problems, part.err)
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	first.Row = *joinParts(&first.Row, parts, whole)
	return first, nil
}

// divide returns the parts that a first search has asked for.
func (p *Package) divide(request pipeline.Request, o *pipeline.Outcome) (parts []*part) {
	if len(o.Subtests) == 0 {
		rest := &part{name: "the test without " + o.Blocker, request: request}
		rest.request.Subject.Skip = strings.TrimPrefix(request.Subject.Skip+"|"+target.Exactly(o.Blocker), "|")
		rest.request.Lead = p.excusingPart(rest, o.Known)
		return []*part{rest}
	}
	for i, name := range o.Subtests {
		unit := &part{name: name, request: request}
		unit.request.Subject.Run = target.RunPattern(p.Pipeline.Target.Subject(name, p.Options.Selection))
		unit.request.Config.Survey = name
		// What the test itself has started may be for a later subtest to stop.
		unit.request.Config.Ignore = func(f *finding.Finding) bool {
			return f.Kind == finding.Leak && len(f.Parties) > 0 && !strings.HasPrefix(f.Parties[0].Test+"/", name+"/") && i < len(o.Subtests)-1
		}
		if i > 0 {
			unit.request.Lead = p.excusingPart(unit, o.Known)
		}
		parts = append(parts, unit)
	}
	return parts
}

// excusingPart returns the usual lead, except that it withdraws a failure which may come of running apart.
// The findings that the whole test had do not come of that.
func (p *Package) excusingPart(part *part, ofWhole []pipeline.KnownCase) pipeline.Lead {
	return func(ctx context.Context, session *pipeline.Session) (*pipeline.Outcome, error) {
		o, err := pipeline.Explore(ctx, session)
		if err != nil || !p.mayAlwaysFail(session, o) {
			return o, err
		}
		ctx, cancel := session.Config.Share.Urgently(ctx)
		defer cancel()
		if _, passes := p.firstPass(ctx, part.request.Subject, p.patience(), ofWhole...); !passes && ctx.Err() == nil {
			part.reliant = true
			o.Cases, o.Subtests, o.Blocker, session.Known = nil, nil, "", nil
		}
		return o, nil
	}
}

// searchParts shares among the parts what is left of the test's time. The last is of no use once another has failed.
func (p *Package) searchParts(ctx context.Context, parts []*part, config pipeline.Config, spent time.Duration) {
	runs, limit := config.Limits()
	limit = max(limit-spent, limit/2)
	each := limit / time.Duration(len(parts))
	var ends time.Time
	// Those that must have their runs cannot share time that may end first.
	if config.Share == nil && limit > 0 && config.MinRuns == 0 {
		var cancel context.CancelFunc
		ends, each = time.Now().Add(limit), 0
		ctx, cancel = context.WithDeadlineCause(ctx, ends.Add(timeshare.Grace(limit)+config.Shrink), timeshare.ErrOver)
		defer cancel()
	}
	failed := false
	var work []timeshare.Work
	for i, part := range parts {
		work = append(work, func(m *timeshare.Member) {
			if failed && i == len(parts)-1 {
				return
			}
			c := &part.request.Config
			c.Share, c.Runs, c.Time = m, runs, each
			part.result, part.err = p.searchInParts(ctx, part.request)
			failed = failed || part.result != nil && part.result.Row.Verdict == report.Fail
		})
	}
	if config.Share != nil {
		config.Share.Fork(work...)
		return
	}
	pool := timeshare.New(ends, 1, nil)
	pool.Add(work...)
	pool.Run()
}

// joinParts returns the test's row. The search of the whole counts for its findings, and for the parts
// that could not be searched apart.
func joinParts(first *report.Result, parts []*part, whole *part) *report.Result {
	var rows []*report.Result
	var reliant, starved []string
	for _, part := range parts {
		switch row := &part.result.Row; {
		case part.reliant:
			reliant = append(reliant, part.name)
			continue
		case part.result.Outcome.Starved:
			starved = append(starved, part.name)
		case row.Verdict == report.Inconclusive:
			row.Message = part.name + ": " + row.Message
		}
		rows = append(rows, &part.result.Row)
	}
	apart := len(rows)
	if len(first.Findings) > 0 {
		rows = append(rows, findingsOf(first))
	}
	var notes []string
	switch {
	case whole.result == nil:
	case len(reliant) > 0:
		rows = append(rows, &whole.result.Row)
		notes = append(notes, listed(reliant)+" failed apart from the rest, and had only the runs of the whole test")
	case len(whole.result.Row.Findings) > 0:
		rows = append(rows, findingsOf(&whole.result.Row))
	case whole.result.Row.Verdict == report.Inconclusive:
		notes = append(notes, "its subtests were explored only apart: "+whole.result.Row.Message)
	default:
		rows = append(rows, findingsOf(&whole.result.Row))
	}
	row := report.Join(rows...)
	row.Notes = slices.Concat(first.Notes, row.Notes, notes)
	row.Notes = slices.Compact(row.Notes)
	// The whole test's schedules are many more than those of its parts.
	row.Exhaustive = row.Exhaustive && whole.result != nil && whole.result.Row.Exhaustive
	switch {
	case row.Verdict == report.Inconclusive && row.Message == report.NoRun:
		row.Message += ", of " + cmp.Or(listed(starved), whole.name)
	case len(starved) > 0:
		row.Notes = append(row.Notes, report.NoRun+", of "+listed(starved))
	case row.Verdict == report.Pass:
		row.Message = fmt.Sprintf("no failure found in %s, of the whole and of %s", report.Count(row.TotalRuns, "run"), report.Count(apart, "part"))
		if row.Thin {
			row.Message += "; some had too few to say much"
		}
	}
	return row
}

// findingsOf returns a row that adds to others only its findings and its runs.
func findingsOf(r *report.Result) *report.Result {
	row := *r
	row.Thin, row.Unanswered = false, false
	switch {
	case len(row.Findings) == 0:
		row.Verdict = report.Skip
	case row.Verdict == report.Inconclusive:
		row.Verdict = report.Warn
		row.Lead(row.Findings[0])
	}
	return &row
}
