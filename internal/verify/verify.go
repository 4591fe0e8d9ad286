// Package verify answers a reviewer's question: does the working tree fix what fails at a revision?
package verify

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/files"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/suite"
	"github.com/racerepro/racerepro/internal/target"
)

// Review is the outcome for all tests.
type Review struct {
	// Revision is the base as it was given, and Commit what that names.
	Revision, Commit string
	Seed             uint64
	Results          []*report.Result
	// Verdict is fixed, not-fixed, regressed or inconclusive, and Summary says why.
	Verdict, Summary string
	Notes            []string
}

type verifier struct {
	checkout *checkout
	scratch  string
	// base is nil if the working folder does not exist there.
	base, now *suite.Suite
	review    Review
	// warned says that the base has warnings, which count only with -strict.
	warned bool
}

// Run compares the tests that o selects at the revision and in the working tree. If it is
// interrupted, it returns the tests compared so far.
func Run(ctx context.Context, revision string, o suite.Options) (*Review, error) {
	c, err := resolve(ctx, o.Dir, revision)
	if err != nil {
		return nil, err
	}
	v := &verifier{checkout: c, review: Review{Revision: revision, Commit: c.commit, Seed: o.DefaultSeed}}
	o.Output.Cache, o.Thorough, o.IgnoreFind = true, true, true
	if v.now, err = open(ctx, o); err != nil {
		return nil, err
	}
	defer v.now.Close()
	if v.scratch, err = target.NewScratch(); err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(v.scratch) }() // nothing depends on it
	if err := v.openBase(ctx, o); err != nil {
		return nil, err
	}
	if v.base != nil {
		defer v.base.Close()
	}
	for _, p := range v.now.Packages {
		if !p.HasTests && p.Problem == "" {
			continue
		}
		if err := v.comparePackage(ctx, p); err != nil && ctx.Err() == nil {
			return nil, err
		}
	}
	if len(v.review.Results) == 0 && ctx.Err() == nil && o.Run != "" {
		return nil, errors.New("no test matches -run " + report.Command(o.Run))
	}
	v.conclude(ctx.Err() != nil)
	return &v.review, nil
}

// open returns a suite whose tests will be run one at a time.
func open(ctx context.Context, o suite.Options) (*suite.Suite, error) {
	s, err := suite.Open(ctx, o)
	if err != nil {
		return nil, err
	}
	s.Occupy()
	return s, nil
}

func (v *verifier) openBase(ctx context.Context, o suite.Options) (err error) {
	o.Status("build", "checking out the base")
	defer o.Status("build", "")
	if err := v.checkout.layOut(ctx, v.scratch); err != nil || !v.checkout.holds(o.Dir) {
		return err
	}
	if o.Output.Dir == "" {
		if o.Output.Dir, err = files.CacheDir(); err != nil {
			return err
		}
	}
	if work := os.Getenv("GOWORK"); filepath.IsAbs(work) {
		o.Env = append(o.Env, "GOWORK="+v.checkout.path(work))
	}
	o.Build.Mirror = v.checkout.path
	status := o.Status
	o.Status = func(activity, text string) {
		if text != "" {
			text = "base: " + text
		}
		status(activity, text)
	}
	o.Dir, o.Patterns, o.Output.Dir = v.checkout.path(o.Dir), nil, filepath.Join(o.Output.Dir, "base")
	v.base, err = open(ctx, o)
	return err
}

func (v *verifier) comparePackage(ctx context.Context, p build.Package) error {
	built, err := v.now.Compile(ctx, p)
	if err != nil {
		return err
	}
	defer built.Remove()
	now, err := v.now.List(ctx, built)
	if err != nil || len(now.Names()) == 0 {
		return err
	}
	builtBase, note, err := v.buildBase(ctx, p)
	if err != nil {
		return err
	}
	base := &suite.Package{}
	if builtBase != nil {
		defer builtBase.Remove()
		if base, err = v.base.List(ctx, builtBase); err != nil {
			return err
		}
	}
	if note != "" {
		v.review.Notes = append(v.review.Notes, note)
	}
	names := now.Names()
	for _, name := range base.Names() {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		c := comparison{base: side{base}, now: side{now}, name: name}
		r, err := c.run(ctx)
		if err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		if v.warned = v.warned || c.warned; r != nil {
			if r.Package, r.Test = p.ImportPath, name; note != "" {
				r.Notes = append(r.Notes, note)
			}
			v.review.Results = append(v.review.Results, r)
		}
	}
	return nil
}

func (v *verifier) conclude(interrupted bool) {
	r := &v.review
	count := func(keep func(*report.Result) bool) int {
		return len(slices.DeleteFunc(slices.Clone(r.Results), func(result *report.Result) bool { return !keep(result) }))
	}
	with := func(verdict string) int {
		return count(func(result *report.Result) bool { return result.Verdict == verdict })
	}
	open := count(func(result *report.Result) bool {
		return result.Verdict == report.Inconclusive && (result.Base != nil || v.now.Output.Strict)
	})
	switch {
	case with(report.NotFixed) > 0:
		r.Verdict, r.Summary = report.NotFixed, "the base's failure is still there in "+report.Count(with(report.NotFixed), "test")
	case with(report.Regressed) > 0:
		r.Verdict, r.Summary = report.Regressed, "there is a failure that the base did not show in "+report.Count(with(report.Regressed), "test")
	case interrupted:
		r.Verdict, r.Summary = report.Inconclusive, "interrupted"
	case count(func(result *report.Result) bool { return result.Base != nil }) == 0:
		r.Verdict, r.Summary = report.Inconclusive, "no test fails at the base, so the tests do not show the bug: add one that does, or raise -runs"
		if v.warned {
			r.Summary = "no test fails at the base, but some have warnings there: run again with -strict to count those"
		}
		for _, result := range r.Results {
			if result.Verdict == report.Pass {
				result.Verdict, result.Message = report.Inconclusive, result.Message+"; "+r.Summary
			}
		}
	case open > 0:
		r.Verdict, r.Summary = report.Inconclusive, "there is no answer for "+report.Count(open, "test")
	default:
		r.Verdict, r.Summary = report.Fixed, "what fails at the base was not found again in "+report.Count(with(report.Fixed), "test")+", and nothing else was"
	}
}
