// Package merge joins the rows that several shards have printed.
package merge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/files"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/target"
)

// Parse reads the output of racerepro test -json. Errors call it by name.
func Parse(name string, content []byte) ([]*report.Result, error) {
	text := files.UTF8(content)
	decoder := json.NewDecoder(bytes.NewReader(text))
	var rows []*report.Result
	for {
		rest := bytes.TrimLeft(text[decoder.InputOffset():], " \t\r\n")
		line := 1 + bytes.Count(text[:len(text)-len(rest)], []byte("\n"))
		row := &report.Result{}
		err := decoder.Decode(row)
		switch {
		case errors.Is(err, io.EOF) && len(rows) == 0:
			return nil, fmt.Errorf("%s holds no results: its shard may not have run", name)
		case errors.Is(err, io.EOF):
			return rows, nil
		case err == nil:
			err = check(row)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: not a row of racerepro test -json: %w", name, line, err)
		}
		rows = append(rows, row)
	}
}

func check(row *report.Result) error {
	switch {
	case row.Package == "" || row.Test == "":
		return errors.New("it names no test")
	case !slices.Contains([]string{report.Pass, report.Warn, report.Fail, report.Skip, report.Inconclusive}, row.Verdict) || row.Evidence != "":
		return fmt.Errorf("its verdict is %q", row.Verdict)
	case row.Verdict == report.Warn && len(row.Findings) == 0:
		return errors.New("it warns of nothing")
	case row.Shard != "":
		return new(pipeline.Overrides).SetShard(row.Shard)
	}
	return nil
}

// Rows returns one row for each test, those of a package together. Under strict, new warnings fail.
func Rows(rows []*report.Result, strict bool) []*report.Result {
	type test struct{ pkg, name string }
	var packages []string
	tests := map[string][]test{}
	parts := map[test][]*report.Result{}
	for _, r := range rows {
		t := test{r.Package, r.Test}
		if tests[r.Package] == nil {
			packages = append(packages, r.Package)
		}
		if parts[t] == nil {
			tests[r.Package] = append(tests[r.Package], t)
		}
		// A file that is given twice must not count its runs twice.
		if !slices.ContainsFunc(parts[t], func(other *report.Result) bool { return reflect.DeepEqual(r, other) }) {
			parts[t] = append(parts[t], r)
		}
	}
	var joined []*report.Result
	for _, pkg := range packages {
		for _, t := range tests[pkg] {
			joined = append(joined, join(parts[t], strict))
		}
	}
	return joined
}

func join(shards []*report.Result, strict bool) *report.Result {
	row := report.Join(shards...)
	row.Shard = ""
	row.Notes = slices.DeleteFunc(row.Notes, func(note string) bool { return strings.HasPrefix(note, pipeline.UnreachedInShard) })
	row.Thin = row.Thin && row.TotalRuns <= report.Handful
	if row.Verdict == report.Pass && len(shards) > 1 && !row.Plain && !row.Exhaustive {
		row.Message = fmt.Sprintf("no failure found in %s, by %s", report.Count(row.TotalRuns, "run"), report.Count(len(shards), "shard"))
		if row.Thin {
			row.Message += report.TooFew
		}
	}
	// The row of a package as a whole appears only where it has something to report.
	if absent := missing(shards); absent != "" && row.Verdict != report.Fail && row.Test != target.Whole {
		row.Verdict, row.Message, row.Unanswered, row.Thin = report.Inconclusive, "there is no row from shard "+absent, true, false
	}
	if slices.ContainsFunc(shards, func(r *report.Result) bool { return r.Shard != "" }) {
		row.WarnUnreached()
	}
	if news := row.OnlyNew(); strict && len(news) > 0 && row.Verdict != report.Fail {
		row.Verdict, row.Thin = report.Fail, false
		row.Lead(*news[0])
	}
	return row
}

// missing returns the first shard that has no row among these, or "".
func missing(rows []*report.Result) string {
	for _, r := range rows {
		var o pipeline.Overrides
		if o.SetShard(r.Shard) != nil {
			continue
		}
		for index := range o.Shards {
			shard := fmt.Sprintf("%d/%d", index, o.Shards)
			if !slices.ContainsFunc(rows, func(other *report.Result) bool { return other.Shard == shard }) {
				return shard
			}
		}
	}
	return ""
}
