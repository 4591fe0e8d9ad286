package pipeline

import "github.com/racerepro/racerepro/internal/search"

// pick triages the first finding of a run that Config.Pick accepts, and reports whether there was one.
func (l *ledger) pick(seen *search.Sighting) (picked bool, err error) {
	for i := range seen.Findings {
		if f := &seen.Findings[i]; l.config.Pick(seen, f) {
			c, err := l.triage.Examine(l.ctx, seen, f)
			if err != nil {
				return false, err
			}
			l.cases = append(l.cases, c)
			return true, nil
		}
	}
	return false, nil
}
