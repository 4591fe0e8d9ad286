package merge

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/report"
)

func shard(of, verdict string, findings ...report.Finding) *report.Result {
	return &report.Result{Package: "p", Test: "TestA", Shard: of, Verdict: verdict, Runs: 8, TotalRuns: 8, Thin: verdict == report.Pass, Findings: findings}
}

func one(t *testing.T, strict bool, rows ...*report.Result) *report.Result {
	t.Helper()
	joined := Rows(rows, strict)
	require.Len(t, joined, 1)
	return joined[0]
}

var (
	failure = report.Finding{ID: "1", Kind: finding.Leak, Severity: finding.Failure}
	warning = report.Finding{ID: "1", Kind: finding.Leak, Severity: finding.Warning}
)

func TestRunsAddUpOnceForEachShard(t *testing.T) {
	row := one(t, false, shard("0/2", report.Pass), shard("1/2", report.Pass), shard("1/2", report.Pass))
	assert.Equal(t, "no failure found in 16 runs, by 2 shards", row.Message)
	assert.False(t, row.Thin)
}

func TestGravestVerdictStandsWithEachFindingOnce(t *testing.T) {
	row := one(t, false, shard("0/3", report.Warn, warning), shard("1/3", report.Fail, failure), shard("2/3", report.Pass))
	assert.Equal(t, report.Fail, row.Verdict)
	assert.Equal(t, []report.Finding{failure}, row.Findings)
}

func TestMissingShardIsNoPass(t *testing.T) {
	row := one(t, false, shard("0/3", report.Pass), shard("2/3", report.Pass))
	assert.Equal(t, report.Inconclusive, row.Verdict)
	assert.True(t, row.Unanswered)
	assert.Contains(t, row.Message, "1/3")
	assert.Equal(t, report.Fail, one(t, false, shard("0/3", report.Fail, failure)).Verdict)
}

func TestStrictFailsOnlyNewWarnings(t *testing.T) {
	accepted := warning
	accepted.Known = true
	assert.Equal(t, report.Fail, one(t, true, shard("", report.Warn, warning)).Verdict)
	assert.Equal(t, report.Warn, one(t, true, shard("", report.Warn, accepted)).Verdict)
}

func TestSometimesIsUnreachedOnlyIfNoShardReachedIt(t *testing.T) {
	a, b := shard("0/2", report.Pass), shard("1/2", report.Pass)
	a.Sometimes = []report.Sometimes{{Name: "retry"}, {Name: "timeout"}}
	b.Sometimes = []report.Sometimes{{Name: "retry", Happened: true}, {Name: "timeout"}}
	row := one(t, false, a, b)
	require.Len(t, row.Findings, 1)
	assert.Equal(t, report.Warn, row.Verdict)
	assert.Contains(t, row.Message, "timeout")
}

func TestBadInputIsNamed(t *testing.T) {
	const good = `{"package":"p","test":"TestA","verdict":"pass"}` + "\r\n"
	rows, err := Parse("a.json", []byte("\ufeff"+good+"\n"+good))
	require.NoError(t, err)
	assert.Len(t, rows, 2)
	for text, want := range map[string]string{
		"":                    "a.json holds no results",
		good + good[:20]:      "a.json:2: ",
		good + "\n1 explored": "a.json:3: ",
		`{"Action":"pass"}`:   "a.json:1: ",
		strings.Replace(good, "pass", "fixed", 1): `"fixed"`,
	} {
		_, err := Parse("a.json", []byte(text))
		assert.ErrorContains(t, err, want, text)
	}
}
