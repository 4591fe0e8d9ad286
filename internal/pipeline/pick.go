package pipeline

import "github.com/racerepro/racerepro/internal/search"

// pick opens a case for the first finding of a run that Config.Pick accepts, and reports whether there was one.
func (l *ledger) pick(seen *search.Sighting) (picked bool, err error) {
	for i := range seen.Findings {
		if f := &seen.Findings[i]; !f.Follows && l.config.Pick(seen, f) {
			return true, l.open(seen, f)
		}
	}
	return false, nil
}
