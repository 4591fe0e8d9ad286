package report

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Sources reads the lines that frames refer to, and keeps this machine's folders out of reports.
type Sources struct {
	scrubber *strings.Replacer
	lines    map[string][]string
	cases    map[string]map[selectCase]int
}

// NewSources shows paths below any of the folders relative to it.
func NewSources(folders ...string) *Sources {
	replacements := map[string]string{}
	if home, err := os.UserHomeDir(); err == nil {
		replacements[home] = "~"
	}
	replacements[os.TempDir()] = "$TMPDIR"
	for _, folder := range folders {
		replacements[folder] = "."
	}
	var pairs []string
	for _, folder := range slices.SortedFunc(maps.Keys(replacements), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		short := replacements[folder]
		if folder = strings.TrimRight(filepath.ToSlash(folder), "/"); folder != "" {
			pairs = append(pairs, folder+"/", strings.TrimPrefix(short+"/", "./"))
			if strings.Count(folder, "/") > 1 { // a shorter one could be part of anything
				pairs = append(pairs, folder, short)
			}
		}
	}
	return &Sources{scrubber: strings.NewReplacer(pairs...), lines: map[string][]string{}, cases: map[string]map[selectCase]int{}}
}

// Scrub shortens the absolute paths in text.
func (s *Sources) Scrub(text string) string { return s.scrubber.Replace(text) }

// Lines returns the lines of a file, or nil if it cannot be read.
func (s *Sources) Lines(file string) []string {
	lines, known := s.lines[file]
	if !known {
		if content, err := os.ReadFile(file); err == nil {
			lines = strings.Split(strings.ReplaceAll(string(content), "\r\n", "\n"), "\n")
		}
		s.lines[file] = lines
	}
	return lines
}

// text returns a frame's line of source, cut to fit in a report.
func (s *Sources) text(f model.Frame) string {
	const longest = 72
	if lines := s.Lines(f.File); 0 < f.Line && f.Line <= len(lines) {
		return clip(strings.Join(strings.Fields(lines[f.Line-1]), " "), longest)
	}
	return ""
}

// Statement tells a finding from others with its key, in a way that survives edits elsewhere: by its
// subtest and its places. For a leak, that is its go statement.
func (s *Sources) Statement(f *finding.Finding) string {
	var words []string
	if test := f.Test(); test != "" {
		words = append(words, test)
	}
	for _, place := range f.Places() {
		words = append(words, s.numbered(place))
	}
	return strings.Join(words, "; ")
}

// numbered returns a line's text, and its place among the lines of its function that read the same.
func (s *Sources) numbered(at model.Frame) string {
	code := func(line int) string {
		text, _, _ := strings.Cut(s.text(model.Frame{File: at.File, Line: line}), " //")
		return text
	}
	nth, lines := 1, s.Lines(at.File)
	for line := min(at.Line-1, len(lines)); line > 0 && !strings.HasPrefix(lines[line-1], "func "); line-- {
		if code(line) == code(at.Line) {
			nth++
		}
	}
	return fmt.Sprintf("%s #%d", code(at.Line), nth)
}

func clip(text string, longest int) string {
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest-3]) + "..."
	}
	return text
}

// Location returns a frame's file name and line.
func Location(f model.Frame) string {
	if f.File == "" {
		return "?"
	}
	return f.Location()
}

// Remark returns a reason with its place.
func Remark(r model.Remark) string { return r.String() }
