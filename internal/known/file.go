package known

// The file of accepted findings. People edit it, so it is only ever added to.

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/files"
	"github.com/racerepro/racerepro/internal/inproc/finding"
)

// FileName is what the file is called, unless the user names another.
const FileName = "racerepro.known"

// File is a list of accepted findings. The zero value accepts none.
type File struct {
	Path    string
	Entries []Entry
	// All accepts every finding, as -accept does.
	All bool
}

// Entry is one accepted finding. Only ID and OnlyWarning decide what it accepts: the rest is for people.
type Entry struct {
	ID   string
	Kind finding.Kind
	// OnlyWarning says that it was accepted as a warning, so that it is new again if it becomes a failure.
	OnlyWarning bool
	// Test is the full name of a test or subtest, and Place a file and line.
	Package, Test, Place string
	// Line is its number in the file.
	Line int
}

// Accepts reports whether a finding with this id and severity is known.
func (f *File) Accepts(id string, severity finding.Severity) bool {
	return f.All || f.Lists(id, severity)
}

// Lists is Accepts by the entries alone.
func (f *File) Lists(id string, severity finding.Severity) bool {
	return slices.ContainsFunc(f.Entries, func(e Entry) bool { return e.ID == id && (!e.OnlyWarning || severity == finding.Warning) })
}

// Beside returns the path of the file for the module that holds dir, or in dir if there is no module.
func Beside(dir string) string {
	for folder := dir; ; folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return filepath.Join(folder, FileName)
		}
		if folder == filepath.Dir(folder) {
			return filepath.Join(dir, FileName)
		}
	}
}

// Load reads a file. One that does not exist has no entries, unless it is required.
func Load(path string, required bool) (File, error) {
	f := File{Path: path}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && !required {
		return f, nil
	}
	if err != nil {
		return f, fmt.Errorf("cannot read the known findings: %w", err)
	}
	for i, line := range lineEnd.Split(string(files.UTF8(content)), -1) {
		words := withoutComment(strings.Fields(line))
		if len(words) == 0 {
			continue
		}
		entry, err := parseEntry(words)
		if err != nil {
			return f, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		entry.Line = i + 1
		f.Entries = append(f.Entries, entry)
	}
	return f, nil
}

var (
	lineEnd   = regexp.MustCompile(`\r\n|\r|\n`)
	subtest   = regexp.MustCompile(`^(Test|Example|Fuzz)[^#/]*/`)
	idPattern = regexp.MustCompile(fmt.Sprintf(`^[0-9a-f]{%d}$`, idLength))
)

// withoutComment cuts a line at its first #, but for one in a subtest's name, such as TestTable/#01.
func withoutComment(words []string) []string {
	for i, word := range words {
		before, _, found := strings.Cut(word, "#")
		if found && !subtest.MatchString(word) {
			return append(words[:i], strings.Fields(before)...)
		}
	}
	return words
}

func parseEntry(words []string) (Entry, error) {
	next := func() (word string) {
		if len(words) > 0 {
			word, words = words[0], words[1:]
		}
		return word
	}
	first := next()
	e := Entry{ID: strings.ToLower(first), Kind: finding.Kind(strings.ToLower(next()))}
	if !idPattern.MatchString(e.ID) {
		return e, fmt.Errorf("%q is not the id of a finding, which is %d hex digits; a comment begins with #", first, idLength)
	}
	if e.Kind != "" && e.Kind != finding.Unreached && !slices.Contains(finding.Kinds, e.Kind) {
		return e, fmt.Errorf("%q is not a kind of finding; a reason begins with #", e.Kind)
	}
	if e.OnlyWarning = len(words) > 0 && strings.EqualFold(words[0], string(finding.Warning)); e.OnlyWarning {
		next()
	}
	e.Package, e.Test = next(), next()
	e.Place = strings.Join(words, " ")
	return e, nil
}

// String returns the entry's line.
func (e Entry) String() string {
	kind := string(e.Kind)
	if e.OnlyWarning {
		kind += " " + string(finding.Warning)
	}
	place := strings.Join(strings.Fields(e.Package+" "+e.Test+" "+e.Place), " ")
	return fmt.Sprintf("%s  %-18s  %s", e.ID, kind, place)
}

const header = `# Findings that are accepted for now, and fail no search. racerepro test -accept adds to this list.
# A line has an id, a kind and a place, and may end in a # with a reason. Delete it along with the bug.
`

// Add appends the entries that the file at path lacks, and returns how many those are.
func Add(path string, entries []Entry) (int, error) {
	f, err := Load(path, false)
	if err != nil {
		return 0, err
	}
	var lines []string
	for _, e := range entries {
		severity := finding.Failure
		if e.OnlyWarning {
			severity = finding.Warning
		}
		if !f.Lists(e.ID, severity) {
			f.Entries = append(f.Entries, e)
			lines = append(lines, e.String()+"\n")
		}
	}
	if err := appendText(path, strings.Join(lines, "")); err != nil {
		return 0, fmt.Errorf("cannot add to the known findings: %w", err)
	}
	return len(lines), nil
}

// appendText keeps the file's line ends. It creates the file even for no text, so that there is one to commit.
func appendText(path, text string) error {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return files.WriteAtomic(path, []byte(header+text))
	}
	if err != nil || text == "" {
		return err
	}
	old := files.UTF8(content)
	if len(old) > 0 && !bytes.HasSuffix(old, []byte("\n")) {
		text = "\n" + text
	}
	if bytes.Contains(old, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if !bytes.HasSuffix(content, old) { // it is in UTF-16
		return files.WriteAtomic(path, append(old, text...))
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
