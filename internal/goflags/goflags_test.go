package goflags

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]List{
		"":                                   nil,
		" \t\r\n":                            nil,
		"-race\t-tags=a\n-v\r\n":             {{Name: "race", Value: "true"}, {Name: "tags", Value: "a"}, {Name: "v", Value: "true"}},
		"--short=false -test.run=A --test.v": {{Name: "short", Value: "false"}, {"run", "A", "test."}, {"v", "true", "test."}},
		`'-overlay=/a b' "-run=it's"`:        {{Name: "overlay", Value: "/a b"}, {Name: "run", Value: "it's"}},
		`'-x''-n'`:                           {{Name: "x", Value: "true"}, {Name: "n", Value: "true"}},
		`-run='a' -skip=a\`:                  {{Name: "run", Value: "'a'"}, {Name: "skip", Value: `a\`}},
		"-run=a\fb\u00a0 -tags=":             {{Name: "run", Value: "a\fb\u00a0"}, {Name: "tags", Value: ""}},
		"-gcflags=all=-N":                    {{Name: "gcflags", Value: "all=-N"}},
	} {
		got, err := Parse(text)
		require.NoError(t, err, text)
		require.Equal(t, want, got, text)
	}
}

func TestParseRefusesWhatGoDoes(t *testing.T) {
	for _, text := range []string{"'-v", `"-v'`, "v", "-run a", "-run='a b'", "-", "--", "---v", "-=a", "''", "-tags"} {
		_, err := Parse(text)
		require.Error(t, err, text)
		cmd := exec.Command("go", "list", "unsafe")
		cmd.Env = append(os.Environ(), "GOFLAGS="+text)
		require.Error(t, cmd.Run(), text)
	}
}

func TestLastOneWins(t *testing.T) {
	list, err := Parse("-run=A --test.run=B -v")
	require.NoError(t, err)
	value, given := list.Last("run")
	require.True(t, given)
	require.Equal(t, "B", value)
	_, given = list.Without("run").Last("run")
	require.False(t, given)
}

func TestJoinIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var list List
		for _, value := range rapid.SliceOf(rapid.StringOfN(rapid.RuneFrom([]rune("a= \t\n\r'\"\\é")), 0, 4, -1)).Draw(t, "values") {
			list = append(list, Flag{Name: "run", Value: value})
		}
		text, err := list.Join()
		if err != nil {
			require.ErrorContains(t, err, "both kinds of quote")
			return
		}
		back, err := Parse(text)
		require.NoError(t, err)
		require.Equal(t, list, back)
	})
}

func TestJoinKeepsThePrefixOfATestFlag(t *testing.T) {
	list, err := Parse("--test.run=A -short")
	require.NoError(t, err)
	text, err := list.Join()
	require.NoError(t, err)
	require.Equal(t, "-test.run=A -short=true", text)
}

func TestGoReadsWhatJoinWrites(t *testing.T) {
	for _, suffix := range []string{"a b", "a\tb", "a\nb", "it's", "it's so", `"a" b`, `'"`} {
		text, err := List{{Name: "installsuffix", Value: suffix}, {Name: "e", Value: "true"}}.Join()
		require.NoError(t, err)
		cmd := exec.Command("go", "list", "-f", "{{context.InstallSuffix}}", "unsafe")
		cmd.Env = append(os.Environ(), "GOFLAGS="+text)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		require.Equal(t, suffix+"\n", string(out))
	}
}

func TestOfGoTest(t *testing.T) {
	for line, want := range map[string]List{
		"test ./... -overlay o.json -v":   {{Name: "overlay", Value: "o.json"}, {Name: "v", Value: "true"}},
		"-C dir test --modfile=a.mod":     {{Name: "C", Value: "dir"}, {Name: "modfile", Value: "a.mod"}},
		"test -test.run -overlay=x .":     {{"run", "-overlay=x", "test."}},
		"test -race . -args -overlay=x":   {{Name: "race", Value: "true"}},
		"test . -own value -- -overlay=x": {{Name: "own", Value: "true"}},
	} {
		got, isTest := OfGoTest(strings.Fields(line))
		require.True(t, isTest, line)
		require.Equal(t, want, got, line)
	}
	for _, line := range []string{"", "run . test", "-C test build", "tool test2json test"} {
		_, isTest := OfGoTest(strings.Fields(line))
		require.False(t, isTest, line)
	}
}
