package frozen

// The JSON fields of the first release. Later ones may add fields, and keep these.

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// object is kept untyped, since a struct would accept a missing field, or a name in another case.
type object = map[string]any

// fieldType reports whether a decoded value has some type.
type fieldType func(value any) bool

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

func listOf(element fieldType) fieldType {
	return func(value any) bool {
		list, ok := value.([]any)
		for _, e := range list {
			ok = ok && element(e)
		}
		return ok
	}
}

func integer(value any) bool {
	n, ok := value.(float64)
	return ok && n == math.Trunc(n)
}

var text, number, boolean fieldType = is[string], is[float64], is[bool]

type fields map[string]fieldType

// The fields that appear only at times are checked, with their values, by the tests that bring them about.
var (
	rowFields = fields{
		"package": text, "test": text, "verdict": text, "message": text, "runs": integer, "steps": integer, "elapsed": number,
		"total_runs": integer, "exhaustive": boolean, "findings": listOf(is[object]),
	}
	failedRowFields = fields{"kind": text, "fingerprint": text, "preemptions": integer, "exact": boolean}
	findingFields   = fields{
		"kind": text, "severity": text, "message": text, "seed": text, "file": text, "functions": listOf(text), "run": integer,
		"fingerprint": text, "preemptions": integer, "exact": boolean, "source": text, "line": integer, "report": listOf(text),
	}
	savedRowFields     = fields{"seed": text, "file": text}
	savedFindingFields = fields{"replay": listOf(text)}
	baseFields         = fields{"kind": text, "message": text, "runs": integer, "failures": integer}
)

func assertFields(t *testing.T, o object, groups ...fields) {
	t.Helper()
	for _, group := range groups {
		for name, hasType := range group {
			assert.True(t, hasType(o[name]), "field %q is missing or has another type in %v", name, o)
		}
	}
}

// rows decodes standard output, which must hold one JSON object a line and nothing else.
func (o outcome) rows(t *testing.T) []object {
	t.Helper()
	var rows []object
	for line := range strings.Lines(o.stdout) {
		var row object
		require.NoError(t, json.Unmarshal([]byte(line), &row), line)
		assertFields(t, row, rowFields)
		rows = append(rows, row)
	}
	return rows
}

// row returns the first row that has this value in this field.
func (o outcome) row(t *testing.T, field, value string) object {
	t.Helper()
	for _, row := range o.rows(t) {
		if row[field] == value {
			return row
		}
	}
	require.FailNow(t, "a row is missing", "none has the %s %s:\n%s", field, value, o)
	return nil
}

func (o outcome) test(t *testing.T, name string) object {
	t.Helper()
	return o.row(t, "test", name)
}

// get returns a field that must be there.
func get[T any](t *testing.T, o object, name string) T {
	t.Helper()
	value, ok := o[name].(T)
	require.True(t, ok, "field %q is missing or is no %T in %v", name, value, o)
	return value
}

func firstFinding(t *testing.T, row object) object {
	t.Helper()
	findings := get[[]any](t, row, "findings")
	require.NotEmpty(t, findings)
	finding, ok := findings[0].(object)
	require.True(t, ok, "a finding is no object in %v", row)
	return finding
}
