package verify

// Reading the user's repository. Nothing here writes to it.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// repository is a working tree, and the folder in which git keeps its history.
type repository struct{ root, gitDir string }

// hookVariables are what git exports to a hook. They point every git command, ours or a test's, at
// the hook's repository and index, and some are relative to a folder that we may not be in.
var hookVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_ATTR_SOURCE",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// leaveHook removes hookVariables from this process's environment, and returns those that were set.
func leaveHook() (removed []string, err error) {
	for _, name := range hookVariables {
		if value, set := os.LookupEnv(name); set {
			removed = append(removed, name+"="+value)
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	return removed, err
}

func git(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	// None of these may write to the repository, or leave files out.
	settings := []string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil && stderr.Len() > 0 {
		err = errors.New(strings.TrimSpace(stderr.String()))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

func (r repository) git(ctx context.Context, env []string, args ...string) (string, error) {
	return git(ctx, r.root, append(env, "GIT_DIR="+r.gitDir, "GIT_WORK_TREE="+r.root), args...)
}

// entries splits the output of a command that was given -z.
func entries(listing string) []string {
	return strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
}

func repositoryAround(ctx context.Context, dir string, env []string) (repository, error) {
	out, err := git(ctx, dir, env, "rev-parse", "--show-toplevel", "--absolute-git-dir")
	root, gitDir, _ := strings.Cut(filepath.FromSlash(out), "\n")
	return repository{root, gitDir}, err
}

// findRepository returns the repository around dir. The environment counts only if there is none.
func findRepository(ctx context.Context, dir string) (repository, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return repository{}, errors.New("verify needs the git command")
	}
	inherited, err := leaveHook()
	if err != nil {
		return repository{}, err
	}
	r, err := repositoryAround(ctx, dir, nil)
	if err != nil && len(inherited) > 0 {
		r, err = repositoryAround(ctx, dir, inherited)
	}
	if err != nil {
		return r, fmt.Errorf("verify must run inside a git repository: %w", err)
	}
	return r, nil
}

// resolve returns the commit that revision names.
func (r repository) resolve(ctx context.Context, revision string) (string, error) {
	commit, err := r.git(ctx, nil, "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
	if err == nil {
		return commit, nil
	}
	if shallow, _ := r.git(ctx, nil, "rev-parse", "--is-shallow-repository"); shallow == "true" { // an error reads as no
		return "", fmt.Errorf("%s: this shallow clone does not have that revision; run git fetch --unshallow, or give actions/checkout fetch-depth: 0", revision)
	}
	return "", fmt.Errorf("%s: git knows no such revision", revision)
}

// extract writes a commit's files to dest, and those of its submodules.
func (r repository) extract(ctx context.Context, commit, dest, scratch string) error {
	indexDir, err := os.MkdirTemp(scratch, "index")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dest, 0o777); err != nil {
		return err
	}
	// With the user's tree as its working tree, git would apply the .gitattributes there.
	copied := repository{root: dest, gitDir: r.gitDir}
	env := []string{"GIT_INDEX_FILE=" + filepath.Join(indexDir, "index")}
	var listing string
	for _, args := range [][]string{{"read-tree", commit}, {"checkout-index", "--all"}, {"ls-files", "--stage", "-z"}} {
		if listing, err = copied.git(ctx, env, args...); err != nil {
			return err
		}
	}
	for _, entry := range entries(listing) {
		const submoduleMode = "160000"
		info, path, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(info); fields[0] == submoduleMode {
			if err := r.extractSubmodule(ctx, path, fields[1], dest, scratch); err != nil {
				return fmt.Errorf("submodule %s: %w", path, err)
			}
		}
	}
	return nil
}

// extractSubmodule leaves out one that was never cloned, as git does.
func (r repository) extractSubmodule(ctx context.Context, path, commit, dest, scratch string) error {
	clones := r.clonesOf(ctx, path, dest)
	for _, clone := range clones {
		if _, err := git(ctx, dest, []string{"GIT_DIR=" + clone.gitDir, "GIT_WORK_TREE=" + dest}, "cat-file", "-e", commit); err == nil {
			return clone.extract(ctx, commit, filepath.Join(dest, path), scratch)
		}
	}
	if len(clones) > 0 {
		return fmt.Errorf("its clone does not have the base's commit %s: fetch that", commit)
	}
	return nil
}

// clonesOf returns the repositories that may hold the submodule which the commit in dest has at path.
// Git keeps a clone by the submodule's name, even after the working tree has moved or dropped it.
func (r repository) clonesOf(ctx context.Context, path, dest string) (clones []repository) {
	root := filepath.Join(r.root, path)
	if clone, nested := r.nested(ctx, path); nested {
		clones = append(clones, clone)
	}
	declared, _ := git(ctx, dest, nil, "config", "-z", "--file", ".gitmodules", "--get-regexp", `^submodule\..*\.path$`) // there may be none
	common, _ := r.git(ctx, nil, "rev-parse", "--path-format=absolute", "--git-common-dir")                              // or r has no working tree
	for _, entry := range entries(declared) {
		key, value, _ := strings.Cut(entry, "\n")
		name := strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path")
		if value != path || !filepath.IsLocal(name) {
			continue
		}
		for _, keeper := range []string{r.gitDir, common} {
			if gitDir := filepath.Join(keeper, "modules", name); keeper != "" && exists(gitDir) {
				clones = append(clones, repository{root, gitDir})
			}
		}
	}
	return clones
}

// nested returns the repository that the working tree has at path, if it has one.
func (r repository) nested(ctx context.Context, path string) (repository, bool) {
	root := filepath.Join(r.root, path)
	if !exists(filepath.Join(root, ".git")) {
		return repository{}, false
	}
	inner, err := repositoryAround(ctx, root, nil)
	return inner, err == nil && inner.root != r.root
}

// workingFiles lists the working tree, submodules included, by paths relative to its root. A folder
// that is wholly ignored is one entry.
func (r repository) workingFiles(ctx context.Context) (kept, ignored []string, err error) {
	keptListing, err := r.git(ctx, nil, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return nil, nil, err
	}
	ignoredListing, err := r.git(ctx, nil, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil, nil, err
	}
	ignored = below("", entries(ignoredListing))
	for _, path := range slices.Compact(below("", entries(keptListing))) {
		info, err := os.Lstat(filepath.Join(r.root, path))
		if err != nil {
			continue // deleted
		}
		if !info.IsDir() {
			kept = append(kept, path)
		} else if inner, nested := r.nested(ctx, path); nested {
			innerKept, innerIgnored, err := inner.workingFiles(ctx)
			if err != nil {
				return nil, nil, err
			}
			kept = append(kept, below(path, innerKept)...)
			ignored = append(ignored, below(path, innerIgnored)...)
		}
	}
	return kept, ignored, nil
}

func below(dir string, paths []string) []string {
	joined := make([]string, len(paths))
	for i, path := range paths {
		joined[i] = filepath.Join(dir, path)
	}
	return joined
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
