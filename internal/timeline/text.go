package timeline

import "strings"

// maxLabelRunes bounds names and source lines, which the page repeats in many places.
const maxLabelRunes = 300

func validText(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

// clip returns s as valid text of at most maxLabelRunes, with an ellipsis added if it was longer.
func clip(s string) string {
	runes := 0
	for offset := range s {
		if runes == maxLabelRunes {
			return validText(s[:offset]) + "…"
		}
		runes++
	}
	return validText(s)
}
