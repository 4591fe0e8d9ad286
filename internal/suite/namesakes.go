package suite

import "github.com/racerepro/racerepro/internal/report"

// joinNamesakes makes one row of an internal and an external test of one name, since scripts tell rows
// apart by that.
func joinNamesakes(internal, external *report.Result) *report.Result {
	row := report.Join(internal, external)
	if internal.Verdict == report.Pass && external.Verdict == report.Pass {
		row.Message = internal.Message + "; in the external test of this name, " + external.Message
	}
	return row
}
