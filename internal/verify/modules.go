package verify

// Modules that only the working tree's tests need.

import (
	"errors"
	goversion "go/version"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/racerepro/racerepro/internal/files"
)

// borrowModules gives the base the modules that only the working tree requires, since a new test often
// brings one. Those that the base has keep their versions: an upgrade may be the fix. It returns nil if
// there are none.
func borrowModules(nowRoot, baseRoot string) (undo func() error, err error) {
	read := func(root, name string) []byte {
		content, _ := os.ReadFile(filepath.Join(root, name)) // a missing file is an empty one
		return content
	}
	oldMod, oldSum := read(baseRoot, "go.mod"), read(baseRoot, "go.sum")
	merged, added := mergeRequirements(oldMod, read(nowRoot, "go.mod"))
	if !added {
		return nil, nil
	}
	write := func(mod, sum []byte) error {
		return errors.Join(files.WriteAtomic(filepath.Join(baseRoot, "go.mod"), mod), files.WriteAtomic(filepath.Join(baseRoot, "go.sum"), sum))
	}
	undo = func() error { return write(oldMod, oldSum) }
	return undo, write(merged, slices.Concat(oldSum, []byte("\n"), read(nowRoot, "go.sum")))
}

// mergeRequirements reports whether now has requirements that base lacks, and adds them.
func mergeRequirements(base, now []byte) (merged []byte, added bool) {
	old, oldErr := modfile.Parse("go.mod", base, nil)
	current, currentErr := modfile.Parse("go.mod", now, nil)
	if oldErr != nil || currentErr != nil {
		return nil, false
	}
	var err error
	for _, r := range current.Require {
		if slices.ContainsFunc(old.Require, func(known *modfile.Require) bool { return known.Mod.Path == r.Mod.Path }) {
			continue
		}
		old.AddNewRequire(r.Mod.Path, r.Mod.Version, r.Indirect)
		added = true
		for _, replace := range current.Replace {
			if replace.Old.Path == r.Mod.Path {
				err = errors.Join(err, old.AddReplace(replace.Old.Path, replace.Old.Version, replace.New.Path, replace.New.Version))
			}
		}
	}
	if current.Go != nil && (old.Go == nil || goversion.Compare("go"+old.Go.Version, "go"+current.Go.Version) < 0) {
		err = errors.Join(err, old.AddGoStmt(current.Go.Version)) // a new module may demand it
	}
	merged, formatErr := old.Format()
	return merged, added && err == nil && formatErr == nil
}
