package recording

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// The samples are recordings that a release has written. They never change.
const sample = "testdata/format-1.json"

func readSample(t *testing.T) []byte {
	content, err := os.ReadFile(sample)
	require.NoError(t, err)
	return content
}

func TestEverySampleOpensWhole(t *testing.T) {
	paths, err := Under("testdata")
	require.NoError(t, err)
	require.Contains(t, paths, filepath.FromSlash(sample))
	for _, path := range paths {
		r, err := Load(path)
		require.NoError(t, err)
		copied := filepath.Join(t.TempDir(), "copy.json")
		require.NoError(t, r.Save(copied))
		want, err := os.ReadFile(path)
		require.NoError(t, err)
		got, err := os.ReadFile(copied)
		require.NoError(t, err)
		require.JSONEq(t, string(want), string(got))
	}
}

func TestLayoutAndEncodingDoNotMatter(t *testing.T) {
	content := readSample(t)
	want, err := Parse(content)
	require.NoError(t, err)
	var compact bytes.Buffer
	require.NoError(t, json.Compact(&compact, content))
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(string(content))) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, variant := range map[string][]byte{
		"CRLF": bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n")), "BOM": append([]byte("\ufeff"), content...),
		"compact": compact.Bytes(), "UTF-16": wide,
	} {
		got, err := Parse(variant)
		require.NoError(t, err, name)
		require.Equal(t, want, got, name)
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	content := bytes.TrimSpace(readSample(t))
	for n := 1; n < len(content); n++ {
		_, err := Parse(content[:n])
		require.EqualError(t, err, "it is cut short", n)
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for content, problem := range map[string]string{
		"": "it is empty", "hello": "it is not JSON", "[]": "holds no JSON object", "{}": `has no "format"`,
		`{"format": 3}`: "install a newer one", `{"format": 2, "rules": 99}`: "install a newer one", `{"format": 0}`: "not one that racerepro has ever written",
		`{"format": 1}`: `"package" is missing`, `{"format": 1, "steps": "many"}`: `"steps" cannot be a string`,
	} {
		_, err := Parse([]byte(content))
		require.ErrorContains(t, err, problem, content)
	}
	large := filepath.Join(t.TempDir(), "large.json")
	require.NoError(t, os.WriteFile(large, nil, 0o600))
	require.NoError(t, os.Truncate(large, 1<<32))
	_, err := Load(large)
	require.ErrorContains(t, err, "larger than the limit of 16 MiB")
}

func TestNoFieldCanPassForAFlagOrAPath(t *testing.T) {
	for field, values := range map[string][]string{
		"package": {"-toolexec=sh", "../elsewhere", "/etc", "./...", "a/...", "all", "main.go", "a@v1.0.0", "a b", ""},
		"test":    {"../Test", "Test/x", "Test;ls", "-test.cpuprofile=x", "Benchmark"},
		"zone":    {"/etc/passwd", "../x", "a=b"},
		"tags":    {"a -toolexec=sh", "a'b", "a\n"},
	} {
		for _, value := range values {
			var fields map[string]any
			require.NoError(t, json.Unmarshal(readSample(t), &fields))
			fields[field] = value
			content, err := json.Marshal(fields)
			require.NoError(t, err)
			_, err = Parse(content)
			require.ErrorContains(t, err, `"`+field+`" is missing or not valid`, value)
		}
	}
}

var tokens = rapid.Custom(func(t *rapid.T) Token {
	small := rapid.IntRange(0, 1<<20)
	points := rapid.Custom(func(t *rapid.T) model.ChangePoint {
		return model.ChangePoint{Site: rapid.Uint32().Draw(t, "site"), Nth: small.Draw(t, "nth"), All: rapid.Bool().Draw(t, "all"), For: small.Draw(t, "for"), Until: rapid.Uint32().Draw(t, "until")}
	})
	token := Token{
		Epoch: rapid.Int64Range(0, 1<<52).Draw(t, "epoch") * microsecond, Finding: uint32(small.Draw(t, "finding")),
		Severity: rapid.SampledFrom(severities).Draw(t, "severity"),
		Call:     Call{Subtest: rapid.String().Draw(t, "subtest"), N: small.Draw(t, "call")},
		Schedule: model.Schedule{
			Strategy: rapid.SampledFrom([]string{model.Default, model.Random, model.PCT, model.Sites, model.Aim, model.Script}).Draw(t, "strategy"), Seed: rapid.Uint64Max(1<<40).Draw(t, "seed"),
			Stall: rapid.Int64Min(0).Draw(t, "stall"), Steps: small.Draw(t, "steps"),
			Coarse: rapid.Bool().Draw(t, "coarse"), Cutoff: model.Cutoff{Steps: small.Draw(t, "cutoff"), StepTime: int64(small.Draw(t, "step time"))},
			Premises: model.Premises{
				Rules: rapid.SampledFrom([]abi.Rules{abi.Rules1, abi.Rules2, abi.Rules3}).Draw(t, "rules"),
				Zone:  rapid.SampledFrom([]string{"", "Asia/Tokyo"}).Draw(t, "zone"),
				Unset: rapid.SampledFrom([][]string{nil, {"MODE"}}).Draw(t, "unset"),
			},
		},
	}
	token.Schedule.SetParameter(rapid.IntRange(0, 30).Draw(t, "parameter"))
	token.Schedule.Points = append(token.Schedule.Points, rapid.SliceOfN(points, 0, 3).Draw(t, "points")...)
	token.Schedule.Leaders = append(token.Schedule.Leaders, rapid.SliceOfN(rapid.Uint32(), 0, 3).Draw(t, "leaders")...)
	for range rapid.IntRange(0, 2).Draw(t, "branches") {
		branch := model.Branch{Tick: small.Draw(t, "tick"), Seed: rapid.Uint32().Draw(t, "dice"), Holds: rapid.Bool().Draw(t, "holds")}
		token.Schedule.Branches = append(token.Schedule.Branches, branch)
	}
	return token
})

func TestTokenSurvivesAsOneShellWord(t *testing.T) {
	for seed := range 200 {
		token := tokens.Example(seed)
		require.Regexp(t, `^[a-zA-Z0-9._-]+$`, token.String())
		parsed, err := ParseToken(token.String())
		require.NoError(t, err)
		require.Equal(t, token, parsed)
	}
}

func TestDamagedTokenIsRefused(t *testing.T) {
	const printed = "sites.r2cydx719.thpekn66yar.s1njchs.kdc.l255s.f1i1yn.h7k1sf.p3jj4tcn.cyf"
	_, err := ParseToken(printed)
	require.NoError(t, err)
	for _, damaged := range []string{"", "12", printed[:len(printed)-5], strings.Replace(printed, "719", "718", 1), "best" + printed[5:]} {
		_, err := ParseToken(damaged)
		require.ErrorContains(t, err, "is not a replay seed", damaged)
	}
}

func TestTheFirstReleasesRunsKeepTheirRules(t *testing.T) {
	r, err := Parse(readSample(t))
	require.NoError(t, err)
	require.Equal(t, abi.Rules1, r.Known("").Schedule.Rules)
	token, err := ParseToken("sites.r2cydx719.thpekn66yar.s1njchs.kdc.l255s.f1i1yn.h7k1sf.p3jj4tcn.cyf")
	require.NoError(t, err)
	require.Equal(t, abi.Rules1, token.Schedule.Rules)
}

func TestASeedCannotSetAVariable(t *testing.T) {
	token := Token{Schedule: model.Schedule{Strategy: model.Default, Premises: model.Premises{Unset: []string{"LD_PRELOAD=x"}}}}
	_, err := ParseToken(token.String())
	require.ErrorContains(t, err, "is not valid")
}
