package recording

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/token"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/racerepro/racerepro/internal/files"
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// MaxSize is the size of the largest recording that is read or written.
const MaxSize = 16 << 20

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", MaxSize>>20)

// Load reads and validates a recording.
func Load(path string) (*Recording, error) {
	r, err := load(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the recording %s: %w", path, err)
	}
	return r, nil
}

func load(path string) (*Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	content, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if err != nil {
		return nil, err
	}
	if len(content) > MaxSize {
		return nil, errTooLarge
	}
	return Parse(content)
}

// Parse reads a recording, whatever an editor has done to its layout, line ends or encoding.
func Parse(content []byte) (*Recording, error) {
	content = files.UTF8(content)
	var header struct{ Format *json.Number }
	if err := json.Unmarshal(content, &header); err != nil {
		return nil, describeJSONError(err, content)
	}
	if header.Format == nil {
		return nil, errors.New(`it is not a recording: it has no "format"`)
	}
	if format, err := header.Format.Int64(); err != nil || format < 1 {
		return nil, fmt.Errorf("its format, %s, is not one that racerepro has ever written", header.Format)
	} else if format > Format {
		return nil, fmt.Errorf("it has format %d, and this racerepro reads up to format %d: install a newer one", format, Format)
	}
	r := new(Recording)
	if err := json.Unmarshal(content, r); err != nil {
		return nil, describeJSONError(err, content)
	}
	return r, r.validate()
}

func describeJSONError(err error, content []byte) error {
	if len(bytes.TrimSpace(content)) == 0 {
		return errors.New("it is empty")
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return errors.New("it is not a recording: it holds no JSON object")
		}
		return fmt.Errorf("its field %q cannot be a %s", strings.ToLower(wrong.Field), wrong.Value)
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); !ok {
		return fmt.Errorf("it has a bad value: %w", err)
	}
	var value json.RawMessage
	if errors.Is(json.NewDecoder(bytes.NewReader(content)).Decode(&value), io.ErrUnexpectedEOF) {
		return errors.New("it is cut short")
	}
	return fmt.Errorf("it is not JSON: %w", err)
}

// These fields reach the go command's arguments, so they must be unable to pass for a flag, a
// pattern, a folder or a version.
var (
	importPathPattern = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.~+-]*(/[\pL\pN_.~+-]+)*$`)
	tagsPattern       = regexp.MustCompile(`^[\pL\pN_., ]*$`)
)

// ValidTags reports whether tags is a list of build tags and nothing else.
func ValidTags(tags string) bool { return tagsPattern.MatchString(tags) }

func errNewerRules(rules abi.Rules) error {
	return fmt.Errorf("it needs revision %d of the rules, and this racerepro has up to %d: install a newer one", rules, abi.NewestRules)
}

func (r *Recording) validate() error {
	if r.Rules > abi.NewestRules {
		return errNewerRules(r.Rules)
	}
	_, trailOK := decodeTrail(r.Trail)
	_, seedErr := ParseToken(r.Seed)
	_, runErr := regexp.Compile(r.Run)
	_, skipErr := regexp.Compile(r.Skip)
	for _, check := range []struct {
		field string
		ok    bool
	}{
		{"package", importPathPattern.MatchString(r.Package) && !strings.Contains(r.Package, "..") && !strings.HasSuffix(r.Package, ".go") &&
			!slices.Contains([]string{"all", "std", "cmd", "tool", "work"}, r.Package)},
		{"test", token.IsIdentifier(r.Test) && (strings.HasPrefix(r.Test, "Test") || strings.HasPrefix(r.Test, "Example"))},
		{"subtest", !strings.ContainsRune(r.Subtest, 0)},
		{"call", r.N > 0 || r.N == 0 && r.Subtest == ""},
		{"tags", ValidTags(r.Tags)},
		{"parallel", r.Parallel >= 0},
		{"run", runErr == nil},
		{"skip", skipErr == nil},
		{"rules", (r.Rules == 0) == (r.Format == 1)},
		{"zone", model.ValidZone(r.Zone)},
		{"unset", (&model.Premises{Unset: r.Unset}).Valid()},
		{"stall", r.Stall >= 0},
		{"cutoff_steps", r.CutoffSteps >= 0},
		{"cutoff_time", r.CutoffTime >= 0},
		{"finding", slices.Contains(finding.Kinds, r.Finding.Kind)},
		{"start", r.Start.Year() >= 1971 && r.Start.Year() < 2200},
		{"patience", r.Patience >= 0},
		{"schedule", r.Schedule != nil && !slices.ContainsFunc(r.Schedule, func(d Departure) bool { return d.Nth < 0 || d.Pick < 0 || d.Stalls < 0 })},
		{"seed", r.Seed == "" || seedErr == nil},
		{"deciding", r.Deciding == nil || r.Deciding.First > 0 && r.Deciding.Second >= 0 && r.Deciding.Held >= 0},
		{"steps", r.Steps >= 0},
		{"trail", trailOK},
	} {
		if !check.ok {
			return fmt.Errorf("its field %q is missing or not valid", check.field)
		}
	}
	return nil
}

// Save writes the recording to path, whole or not at all.
func (r *Recording) Save(path string) error {
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(r)
	if err == nil && content.Len() > MaxSize {
		err = errTooLarge
	}
	if err == nil {
		err = files.WriteAtomic(path, content.Bytes())
	}
	if err != nil {
		return fmt.Errorf("cannot save the recording %s: %w", path, err)
	}
	return nil
}

// Dir returns the folder in which a package keeps the recordings of a test.
func Dir(packageDir, test string) string {
	return filepath.Join(packageDir, "testdata", "racerepro", TestInPath(test))
}

// Under lists the JSON files in dir and below it. A missing folder has none.
func Under(dir string) ([]string, error) {
	var paths []string
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(path, ".json") {
			paths = append(paths, path)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		err = nil
	}
	return paths, err
}
