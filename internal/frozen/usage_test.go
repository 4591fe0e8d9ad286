package frozen

// Help, version, and command lines that are refused.

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHelpDescribesEveryCommandAndFlag(t *testing.T) {
	t.Parallel()
	const shared = "C json mem out race run seed short skip strict tags timeout v "
	m := copyModule(t, "release1")
	overview := m.racerepro(t, clean, "help").stdout
	for command, flags := range map[string]string{
		"test":    shared + "p runs stall strategy time shard",
		"verify":  shared + "p runs stall strategy time base markdown",
		"replay":  shared + "debug step",
		"show":    "C html",
		"flags":   "C",
		"version": "C",
	} {
		assert.Contains(t, overview, command)
		help := m.racerepro(t, clean, "help "+command).stdout
		for flag := range strings.FieldsSeq(flags) {
			assert.Regexp(t, `(?m)^\s*-`+flag+`\s`, help, command)
		}
	}
}

func TestVersionNamesTheProgram(t *testing.T) {
	t.Parallel()
	assert.Contains(t, copyModule(t, "release1").racerepro(t, clean, "version -C cli").stdout, "racerepro")
}

func TestTroubleIsExplainedWithStatus2(t *testing.T) {
	t.Parallel()
	m := copyModule(t, "release1")
	m.write(t, "cli/broken.go", []byte("package cli\n\nvar _ = undeclared\n"))
	m.write(t, "newer.json", []byte(`{"format": 1000}`))
	for line, complaint := range map[string]string{
		"unknown":                       "unknown",
		"test -unknown":                 "-unknown",
		"test -runs 0":                  "-runs",
		"test ./cli":                    "undeclared",
		"replay missing.json":           "missing.json",
		"replay newer.json":             "format",
		"replay -seed pct.r1.c0 -run T": "seed",
		"show missing.json":             "missing.json",
		"verify ./cli":                  "-base",
	} {
		assert.Contains(t, m.racerepro(t, trouble, line).stderr, complaint, line)
	}
}
