package suite

import (
	"slices"

	"github.com/racerepro/racerepro/internal/report"
)

// gravity lists the verdicts, the gravest last.
var gravity = []string{report.Skip, report.Pass, report.Warn, report.Inconclusive, report.Fail}

// joinNamesakes makes one row of an internal and an external test of one name, since scripts tell rows
// apart by that. It is the graver of the two, with the findings of both.
func joinNamesakes(internal, external *report.Result) *report.Result {
	row, other := *internal, external
	if slices.Index(gravity, external.Verdict) > slices.Index(gravity, internal.Verdict) {
		row, other = *external, internal
	}
	row.Findings = append(slices.Clip(row.Findings), other.Findings...)
	row.Notes = slices.Concat(row.Notes, other.Notes)
	row.Logs = slices.Concat(row.Logs, other.Logs)
	row.TotalRuns += other.TotalRuns
	row.Unanswered = row.Unanswered || other.Unanswered
	if other.Verdict != report.Skip {
		row.Exhaustive = row.Exhaustive && other.Exhaustive
	}
	if row.Verdict == report.Pass && other.Verdict == report.Pass {
		row.Runs, row.Steps, row.Elapsed = row.Runs+other.Runs, row.Steps+other.Steps, row.Elapsed+other.Elapsed
		row.Message = internal.Message + "; in the external test of this name, " + external.Message
	}
	return &row
}
