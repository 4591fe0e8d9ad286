package timeline

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// contextLines is how many lines on each side of a frame's line the page carries.
const contextLines = 4

type stackData struct {
	Frames []int `json:"frames"`
	// Site is the position in Frames of the frame that stands for the stack, or none.
	Site int `json:"site"`
	// Inside is that of the standard library's own line, within the call at Site, or none.
	Inside int `json:"inside"`
	// Framework says that package testing does this of its own accord, as when it runs cleanups.
	Framework bool `json:"framework,omitempty"`
}

type frameData struct {
	Func string `json:"func"`
	File int    `json:"file"`
	Line int    `json:"line"`
	User bool   `json:"user,omitempty"`
}

type fileData struct {
	Path string `json:"path"`
	// Lines holds only the lines near some frame, by line number.
	Lines map[int]string `json:"lines"`

	content []string
}

// stackTable collects the stacks that a page refers to, with their frames and source lines.
// Its stack 0 is empty.
type stackTable struct {
	stacks []stackData
	frames table[frameData]
	files  []fileData

	traceStacks  []model.Stack
	source       func(file string) []string
	stackIndices map[int]int
	fileIndices  map[string]int
}

func newStackTable(traceStacks []model.Stack, source func(file string) []string) *stackTable {
	return &stackTable{
		stacks:       []stackData{{Frames: []int{}, Site: none, Inside: none}},
		traceStacks:  traceStacks,
		source:       source,
		stackIndices: map[int]int{},
		fileIndices:  map[string]int{},
	}
}

// add takes a stack's index in the trace and returns its index on the page.
func (t *stackTable) add(traceIndex int) int {
	if !inRange(traceIndex, t.traceStacks) || len(t.traceStacks[traceIndex]) == 0 {
		return 0
	}
	if index, known := t.stackIndices[traceIndex]; known {
		return index
	}
	stack := t.traceStacks[traceIndex]
	data := stackData{Site: slices.Index(stack, cmp.Or(stack.Line(), stack.Site()))}
	data.Inside = slices.Index(stack, stack[:max(data.Site, 0)].Line())
	if inTesting := slices.IndexFunc(stack, isTestRunner); inTesting != none && stack.Site().Origin < model.Dependency {
		data.Site, data.Framework = inTesting, true
	}
	for _, frame := range stack {
		file := t.addFile(frame.File)
		t.files[file].keepAround(frame.Line)
		data.Frames = append(data.Frames, t.frames.add(frameData{clip(frame.Func), file, frame.Line, frame.Origin == model.User}))
	}
	t.stackIndices[traceIndex] = len(t.stacks)
	t.stacks = append(t.stacks, data)
	return len(t.stacks) - 1
}

func isTestRunner(f model.Frame) bool { return f.Plumbing && path.Base(path.Dir(f.File)) == "testing" }

func (t *stackTable) addFile(name string) int {
	if index, known := t.fileIndices[name]; known {
		return index
	}
	file := fileData{Path: clip(name), Lines: map[int]string{}}
	if t.source != nil && name != "" {
		file.content = t.source(name)
	}
	t.fileIndices[name] = len(t.files)
	t.files = append(t.files, file)
	return len(t.files) - 1
}

func (f *fileData) keepAround(line int) {
	if !inRange(line-1, f.content) {
		return
	}
	for n := max(line-contextLines, 1); n <= min(line+contextLines, len(f.content)); n++ {
		f.Lines[n] = clip(strings.TrimRight(f.content[n-1], "\r\n"))
	}
}
