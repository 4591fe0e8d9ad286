package acceptance

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
)

func TestReportsShowTheLinesThatMatter(t *testing.T) {
	t.Parallel()
	built := compile(t, "explain", build.Options{})

	t.Run("a leak inside the standard library", func(t *testing.T) {
		places, reports := map[string]bool{}, ""
		for _, f := range judge(t, built, "TestUnclosedServer", config(1, 1)).Findings {
			places[fmt.Sprintf("%s:%d", filepath.Base(f.Source), f.Line)] = true
			reports += f.Message + "\n" + strings.Join(f.Report, "\n") + "\n"
		}
		assert.Equal(t, map[string]bool{"case_test.go:14": true, "case_test.go:15": true}, places)
		assert.Regexp(t, `writeLoop +waits at select .*\n.*\n +goes back to response, err := http.Get`, reports)
		assert.NotContains(t, reports, "fd_")
	})

	t.Run("a race that the default policy loses", func(t *testing.T) {
		findings := judge(t, built, "TestDoesNotWait", config(1, 10)).Findings
		require.Len(t, findings, 1)
		assert.Regexp(t, `swapped passes:\n +first .*atomic.Load.*\n +then .*atomic.Store`, strings.Join(findings[0].Report, "\n"))
	})
}
