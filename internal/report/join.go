package report

import (
	"cmp"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/finding"
)

var verdictsByGravity = []string{Skip, Pass, Warn, Inconclusive, Fail}

// Graver reports whether r has more to tell than other does. Of two warnings, a new one has.
func (r *Result) Graver(other *Result) bool {
	if r.Verdict == other.Verdict {
		return r.OnlyNew() != nil && other.OnlyNew() == nil
	}
	return slices.Index(verdictsByGravity, r.Verdict) > slices.Index(verdictsByGravity, other.Verdict)
}

// OnlyNew returns the findings that are not known.
func (r *Result) OnlyNew() (findings []*Finding) {
	for i := range r.Findings {
		if f := &r.Findings[i]; !f.Known {
			findings = append(findings, f)
		}
	}
	return findings
}

// Join makes one row of several searches of a test. It is the first of the gravest, with the findings and
// the runs of all. Its message is still that of the one search.
func Join(rows ...*Result) *Result {
	lead := rows[0]
	for _, r := range rows {
		if r.Graver(lead) {
			lead = r
		}
	}
	row := *lead
	row.Findings, row.Notes, row.Logs = slices.Clone(lead.Findings), nil, nil
	for _, r := range rows {
		for _, note := range r.Notes {
			if !slices.Contains(row.Notes, note) {
				row.Notes = append(row.Notes, note)
			}
		}
		row.Logs = append(row.Logs, r.Logs...)
		if r != lead {
			row.take(r)
		}
	}
	slices.SortStableFunc(row.Findings, func(a, b Finding) int { return cmp.Compare(a.standing(), b.standing()) })
	return &row
}

func (f *Finding) standing() int {
	if f.Known {
		return 1
	}
	return 0
}

func (r *Result) take(other *Result) {
	for _, f := range other.Findings {
		i := slices.IndexFunc(r.Findings, func(own Finding) bool { return own.ID == f.ID })
		switch {
		case i < 0 || f.ID == "":
			r.Findings = append(r.Findings, f)
		case f.Severity == finding.Failure && r.Findings[i].Severity != finding.Failure:
			r.Findings[i] = f
		}
	}
	r.TotalRuns += other.TotalRuns
	// Searches may have seen the same orders, so only the largest count is certain.
	r.Orders, r.OrdersGrowing = max(r.Orders, other.Orders), r.OrdersGrowing || other.OrdersGrowing
	r.Unanswered = r.Unanswered || other.Unanswered
	r.Sometimes = JoinSometimes(r.Sometimes, other.Sometimes)
	if other.Verdict != Skip {
		r.Exhaustive = r.Exhaustive && other.Exhaustive
		r.Sequential = r.Sequential && other.Sequential
		r.Thin = (r.Thin || other.Thin) && (r.Verdict == Pass || r.Verdict == Warn)
	}
	// With a finding, these say what it took to find.
	if len(r.Findings) == 0 {
		r.Runs, r.Steps, r.Elapsed = r.Runs+other.Runs, r.Steps+other.Steps, r.Elapsed+other.Elapsed
	}
}
