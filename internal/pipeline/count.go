package pipeline

import (
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/search"
)

// count tallies a run's findings under Config.Count, but for the known ones. It opens a case for the first
// that Config.Pick accepts, and reports whether there was one.
func (l *ledger) count(seen *search.Sighting, findings []*finding.Finding) (picked bool, err error) {
	for _, f := range findings {
		if l.accepts(f, f.Severity(finding.Evidence{EndsElsewhere: l.ended[f.Spawn]})) {
			continue
		}
		l.hits[f.Key()]++
		if !picked && l.config.Pick != nil && l.config.Pick(seen, f) {
			picked, err = true, l.open(seen, f)
		}
	}
	return picked, err
}
