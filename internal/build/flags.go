package build

// Which of the user's flags reach racerepro's own go commands.
//
// Those commands run with a blank GOFLAGS, and get on their command line the flags that shape a
// binary, and no others. So GOFLAGS="-json -n -mod=vendor" builds from the vendor folder, and
// neither reshapes the output that racerepro reads nor turns its build into a dry run.
//
// -race and -tags come from Options alone, since a recording names them. So does -cover, since somebody
// must gather the counters.

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/racerepro/racerepro/internal/goflags"
)

// blankGoFlags is not empty, since the go command would then fall back on what go env -w has saved.
const blankGoFlags = "GOFLAGS= "

var (
	// loading names the flags that it takes to find the files of a package.
	loading = []string{"asan", "buildvcs", "compiler", "mod", "modcacherw", "modfile", "msan"}
	// compiling names those that matter only from there on.
	compiling = []string{"asmflags", "buildmode", "gccgoflags", "gcflags", "installsuffix", "ldflags", "linkshared", "p", "pgo", "pkgdir", "toolexec"}
)

// Shaping returns the flags among all that a hooked build takes over as they are.
func Shaping(all goflags.List) goflags.List {
	return all.Only(slices.Concat(loading, compiling, []string{"overlay"})...)
}

// GoFlags returns the flags in GOFLAGS, be that a variable or saved by go env -w.
func GoFlags(ctx context.Context, dir string, env []string) (goflags.List, error) {
	t, err := Find(ctx, dir, env)
	if err != nil {
		return nil, err
	}
	// Unlike go env, go version refuses a flag that no go command has, as go test would. Its own
	// flags are left out, since it has other values for them: it would refuse -v=test2json.
	others, err := t.goflags.Without("json", "m", "v").Join()
	if err == nil && others != "" {
		_, err = t.runWith(ctx, append(slices.Clone(t.env), "GOFLAGS="+others), "version")
	}
	if err != nil {
		return nil, err
	}
	return t.goflags, nil
}

// settings is what GOFLAGS and Options come to. No path in it is relative.
type settings struct {
	// flags has no -overlay. The user's own is in replaced.
	flags    goflags.List
	replaced replacements
}

func (t *Toolchain) settings(o Options) (settings, error) {
	recalled, _ := t.recalled(o)
	given := slices.Concat(Shaping(t.goflags), recalled, o.Flags)
	from := paths{origin: cmp.Or(o.Origin, t.Dir), lost: o.OriginLost, mirror: o.Mirror}
	s := settings{flags: given.Without("overlay", "modfile", "pgo", "pkgdir")}
	for _, name := range []string{"overlay", "modfile", "pgo", "pkgdir"} {
		value, _ := given.Last(name)
		if value == "" {
			continue
		}
		var err error
		path := value
		if name != "pgo" || value != "auto" && value != "off" {
			path, err = from.file(value)
		}
		if name != "overlay" {
			s.flags = append(s.flags, goflags.Flag{Name: name, Value: path})
		} else if err == nil {
			s.replaced, err = readUsersOverlay(path, from)
		}
		if err != nil {
			return settings{}, fmt.Errorf("-%s=%s: %w", name, value, err)
		}
	}
	if o.Race {
		s.flags = append(s.flags, goflags.Flag{Name: "race", Value: "true"})
	}
	if o.Tags != "" {
		s.flags = append(s.flags, goflags.Flag{Name: "tags", Value: o.Tags})
	}
	return s, nil
}

// StandIns returns the files that -overlay and -modfile make a build read, each with the name that it stands in for.
func (t *Toolchain) StandIns(o Options) (map[string]string, error) {
	s, err := t.settings(o)
	standIns := map[string]string{}
	for source, replacement := range s.replaced {
		standIns[replacement] = filepath.Base(source)
	}
	if modfile, given := s.flags.Last("modfile"); given {
		standIns[modfile] = "go.mod"
	}
	delete(standIns, "")
	return standIns, err
}

// listFlags returns the flags for go list, but for the overlay.
func (s settings) listFlags() []string {
	return s.flags.Only(slices.Concat(loading, []string{"race", "tags"})...).Words()
}

// list runs go list on the code as the build will see it.
func (t *Toolchain) list(ctx context.Context, s settings, args ...string) ([]byte, error) {
	return t.runOverlaid(ctx, s, "list", append(s.listFlags(), args...))
}

// runOverlaid runs a go command with the user's overlay, and no hooks.
func (t *Toolchain) runOverlaid(ctx context.Context, s settings, command string, args []string) ([]byte, error) {
	return inScratch(func(dir string) ([]byte, error) {
		words := []string{command}
		if len(s.replaced) > 0 {
			path, err := writeOverlay(dir, nil, s.replaced)
			if err != nil {
				return nil, err
			}
			words = append(words, "-overlay="+path)
		}
		return t.runIn(ctx, dir, append(words, args...)...)
	})
}
