package pipeline

import (
	"fmt"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/recording"
)

// Saved is a recording in a package's testdata.
type Saved struct {
	model.Known
	Input []byte
}

// saved returns the subject's recordings, and notes on those that cannot run.
func (p *Pipeline) saved(request Request) (saved []Saved, notes []string, err error) {
	if !request.Saved {
		return nil, nil, nil
	}
	s := request.Subject
	paths, err := recording.Under(recording.Dir(p.Target.Dir, s.Test))
	if err != nil {
		return nil, nil, err
	}
	for _, path := range paths {
		r, err := recording.Load(path)
		switch {
		case err != nil:
			return nil, nil, err
		case request.Picks != nil && !request.Picks(r):
		case r.Subtest != s.Subtest || r.N != s.N || !slices.Equal(inRun(&r.Subject), inRun(&s)):
		case !slices.Equal(r.After, s.After):
			notes = append(notes, fmt.Sprintf("%s was not run: it was not recorded after the same tests", path))
		case r.Mem && !s.Mem:
			notes = append(notes, fmt.Sprintf("%s was not run: it needs -mem", path))
		case r.Split && !s.Split:
			notes = append(notes, fmt.Sprintf("%s was not run: it needs -split", path))
		case r.Parallel != s.Parallel:
			notes = append(notes, fmt.Sprintf("%s was not run: it was recorded with another -parallel", path))
		case !r.Mem && s.Mem:
			notes = append(notes, fmt.Sprintf("%s was not run: it was recorded without -mem", path))
		default:
			known := r.Known(path)
			if err := strategy.CheckSeed(known.Schedule.Strategy); err != nil {
				return nil, nil, fmt.Errorf("%s: %w", path, err)
			}
			saved = append(saved, Saved{known, r.Input})
		}
	}
	return saved, notes, nil
}

// inRun returns the ids of the top-level tests in a run of s.
func inRun(s *recording.Subject) []string {
	if len(s.Tests) == 0 {
		return []string{s.Test}
	}
	return s.Tests
}
