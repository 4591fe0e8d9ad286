package target

import (
	"fmt"
	"path/filepath"

	"github.com/racerepro/racerepro/internal/files"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/search"
)

// Saved is a recording in a package's testdata.
type Saved struct {
	search.Known
	Input []byte
}

// Saved returns the subject's recordings, which run before any other schedule, and notes on those that cannot.
func (t *Target) Saved(s recording.Subject) (saved []Saved, notes []string, err error) {
	paths, err := recording.Under(recording.Dir(t.Dir, s.Test))
	if err != nil {
		return nil, nil, err
	}
	for _, path := range paths {
		r, err := recording.Load(path)
		switch {
		case err != nil:
			return nil, nil, err
		case r.Subtest != s.Subtest || r.N != s.N:
		case r.Mem && !s.Mem:
			notes = append(notes, fmt.Sprintf("%s was not run: it needs -mem", path))
		case !r.Mem && s.Mem:
			notes = append(notes, fmt.Sprintf("%s was not run: it was recorded without -mem", path))
		default:
			saved = append(saved, Saved{r.Known(path), r.Input})
		}
	}
	return saved, notes, nil
}

// Schedules returns the recordings in the form that a search takes.
func Schedules(saved []Saved) []search.Known {
	var known []search.Known
	for _, s := range saved {
		known = append(known, s.Known)
	}
	return known
}

// save stores a recording where o wants it, and returns its path.
func (t *Target) save(r *recording.Recording, lasting bool, o Output) (string, error) {
	if o.Dir != "" {
		path := filepath.Join(o.Dir, r.Test+"-"+r.FileName())
		return path, r.Save(path)
	}
	if lasting && t.InMainModule && !o.Cache {
		path := filepath.Join(recording.Dir(t.Dir, r.Test), r.FileName())
		if err := r.Save(path); err == nil || !files.ReadOnly(err) {
			return path, err
		}
	}
	cache, err := files.CacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, "recordings", filepath.FromSlash(r.Package), r.Test, r.FileName())
	return path, r.Save(path)
}
