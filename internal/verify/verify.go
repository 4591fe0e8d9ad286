// Package verify answers a reviewer's question: does the working tree fix what fails at a revision?
//
// It compares each test on both sides first. Only if one of them looks fixed does it make the builds that
// can take that back: the base's own tests, and those with the race detector.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/suite"
	"github.com/racerepro/racerepro/internal/target"
)

// Options says what to compare.
type Options struct {
	suite.Options
	// Base is the revision that has the bug.
	Base string
	// TestFix says that the fix is in a test, so that the base runs its own.
	TestFix bool
}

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
	Options
	now    *suite.Suite
	trees  *trees
	change change
	review Review
	// matched says that some test was selected, and warned that the base has warnings.
	matched, warned bool
	// raced says that the usual builds have the race detector, so that races count like any failure.
	raced bool
}

// Run compares the tests that o selects at the base and in the working tree. If it is interrupted, it
// returns the tests compared so far. It clears this process's environment of what git gives a hook.
func Run(ctx context.Context, o Options) (*Review, error) {
	repository, err := findRepository(ctx, o.Dir)
	if err != nil {
		return nil, err
	}
	commit, err := repository.resolve(ctx, o.Base)
	if err != nil {
		return nil, fmt.Errorf("-base %w", err)
	}
	o.Output.Cache, o.Output.OmitKnown, o.Thorough, o.IgnoreFind = true, true, true, true
	v := &verifier{Options: o, review: Review{Revision: o.Base, Commit: commit, Seed: o.DefaultSeed}}
	if v.now, err = open(ctx, o.Options); err != nil {
		return nil, err
	}
	defer v.now.Close()
	scratch, err := build.NewScratch()
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // nothing depends on it
	if v.trees, err = newTrees(ctx, repository, commit, scratch, v.now, baseVersion(o.TestFix)); err != nil {
		return nil, err
	}
	defer v.trees.close()
	v.change = v.trees.change
	if err := v.compareAll(ctx); err != nil && ctx.Err() == nil {
		return nil, err
	}
	if !v.matched && ctx.Err() == nil && o.Run != "" {
		return nil, errors.New("no test matches -run " + report.Command(o.Run))
	}
	v.conclude(ctx.Err() != nil)
	return &v.review, nil
}

func (v *verifier) compareAll(ctx context.Context) error {
	if err := v.eachPackage(ctx, v.compare); err != nil {
		return err
	}
	if !slices.ContainsFunc(v.review.Results, func(r *report.Result) bool { return r.Verdict == report.Fixed }) {
		return nil
	}
	if err := v.eachPackage(ctx, v.checkDropped); err != nil {
		return err
	}
	if v.raced {
		return nil
	}
	return v.eachPackage(ctx, v.checkRaces)
}

func (v *verifier) eachPackage(ctx context.Context, visit func(context.Context, build.Package) error) error {
	for _, p := range v.now.Packages {
		if err := errors.Join(visit(ctx, p), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (v *verifier) rewritesTestsOf(p build.Package) bool {
	dir, err := filepath.Rel(v.trees.working.root, resolved(p.Dir))
	return err == nil && p.InMainModule && v.change.rewritesTestsBelow(dir)
}

func (v *verifier) rowsOf(p build.Package) []*report.Result {
	return slices.DeleteFunc(slices.Clone(v.review.Results), func(r *report.Result) bool { return r.Package != p.ImportPath })
}

// note adds a remark to the review, and to the rows that it is about.
func (v *verifier) note(text string, rows ...*report.Result) {
	if text == "" {
		return
	}
	if !slices.Contains(v.review.Notes, text) {
		v.review.Notes = append(v.review.Notes, text)
	}
	for _, r := range rows {
		r.Notes = append(r.Notes, text)
	}
}

func (v *verifier) compare(ctx context.Context, p build.Package) error {
	s, err := v.sidesOf(ctx, p, false)
	if err != nil {
		return err
	}
	defer s.close()
	if len(s.now.Names()) == 0 && !v.rewritesTestsOf(p) {
		return nil
	}
	v.raced = v.raced || s.now.built && s.now.Pipeline.Target.Race
	names, note, err := s.names(ctx)
	if err != nil {
		return err
	}
	v.matched = v.matched || len(names) > 0
	for _, name := range names {
		if name == target.Whole && slices.ContainsFunc(v.rowsOf(p), rejected) {
			continue // it would only repeat that failure
		}
		c := comparison{now: s.now, name: name, testFix: v.TestFix, other: s.at}
		if c.base, c.objection, err = s.baseOf(ctx, name); err != nil {
			return err
		}
		c.objection = cmp.Or(v.nothingToCredit(), c.objection)
		r, err := c.run(ctx)
		if err != nil || ctx.Err() != nil {
			return err
		}
		v.warned = v.warned || c.warned
		v.note(c.note)
		if r != nil {
			r.Package, r.Test = p.ImportPath, name
			v.review.Results = append(v.review.Results, r)
		}
	}
	v.note(note, v.rowsOf(p)...)
	return nil
}

// nothingToCredit says so if both sides are the same. A failure on one of them is then chance.
func (v *verifier) nothingToCredit() string {
	if v.change.has(program) || v.TestFix && len(v.change) > 0 {
		return ""
	}
	return "it was not found again, but the code under test has not changed"
}

func (v *verifier) checkDropped(ctx context.Context, p build.Package) error {
	if v.TestFix || !v.rewritesTestsOf(p) {
		return nil
	}
	s, err := v.sidesOf(ctx, p, false)
	if err != nil {
		return err
	}
	defer s.close()
	own, err := s.at(ctx, asCommitted)
	if err != nil {
		v.note(fmt.Sprintf("no check was made for tests that the change drops: %s", firstComplaint(err)))
		return nil
	}
	rows := v.rowsOf(p)
	for _, name := range own.Names() {
		i := slices.IndexFunc(rows, func(r *report.Result) bool { return r.Test == name })
		if name == target.Whole || i >= 0 && notable(rows[i]) && rows[i].Verdict != report.Fixed {
			continue
		}
		r, err := dropped(ctx, own, s.now, name, rows)
		if err != nil {
			return err
		}
		if r == nil {
			continue
		}
		r.Package = p.ImportPath
		if i >= 0 {
			*rows[i] = *r
		} else {
			v.review.Results = append(v.review.Results, r)
		}
	}
	return nil
}

func (v *verifier) checkRaces(ctx context.Context, p build.Package) error {
	rows := slices.DeleteFunc(v.rowsOf(p), func(r *report.Result) bool { return notable(r) && r.Verdict != report.Fixed })
	if len(rows) == 0 {
		return nil
	}
	s, err := v.sidesOf(ctx, p, true)
	if err != nil && ctx.Err() != nil {
		return err
	}
	if err != nil {
		v.note("the change was not checked for data races, since -race cannot be built: "+firstComplaint(err), rows...)
		return nil
	}
	defer s.close()
	for _, row := range rows {
		note, err := checkRaces(ctx, row, s.now, func() (side, error) {
			base, _, err := s.baseOf(ctx, row.Test)
			return base, err
		})
		if err != nil {
			return err
		}
		v.note(note, row)
	}
	return nil
}
