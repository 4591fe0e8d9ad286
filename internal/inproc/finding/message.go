package finding

import (
	"slices"
	"strings"
)

var testifyLabels = []string{"Error Trace", "Error", "Test", "Messages"}

// MessageLines tidies a test's message. Of testify's, it drops the parts that a report says anyway.
func MessageLines(message string) []string {
	var lines []string
	label, isTestifys := "", strings.Contains(message, "Error Trace:")
	for line := range strings.Lines(message) {
		line = strings.TrimSpace(line)
		if name, rest, cut := strings.Cut(line, ":"); cut && isTestifys && slices.Contains(testifyLabels, name) {
			label, line = name, strings.TrimSpace(rest)
		}
		switch {
		case line == "" || label == "Error Trace" || label == "Test":
		case len(lines) == 1 && label == "Error" && strings.HasSuffix(lines[0], ":") && !strings.Contains(lines[0], " "):
			lines[0] += " " + line
		default:
			lines = append(lines, line)
		}
	}
	return lines
}

// Headline returns the first line of a message that says what went wrong.
func Headline(message string) string {
	if lines := MessageLines(message); len(lines) > 0 {
		return lines[0]
	}
	return ""
}
