package testing

// Examples, explored as tests.
//
// go test catches an example's output with a pipe and a goroutine that drains it. Here it goes to a file,
// so that a run has only the example's own goroutines. A write to a file is a scheduling point, so two
// goroutines that each print a line are seen in both orders.

import (
	"fmt"
	"internal/racerepro/engine"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
)

// rrAsTests returns a test for each example, and their ids.
func rrAsTests(examples []InternalExample) (tests []InternalTest, ids []string) {
	var entries []uintptr
	for _, example := range examples {
		tests = append(tests, InternalTest{Name: example.Name, F: example.rrCheck})
		entries = append(entries, reflect.ValueOf(example.F).Pointer())
	}
	return tests, rrIdentify(tests, func(i int) uintptr { return entries[i] })
}

// rrSplit sets the examples apart, since go test starts them only when even the parallel tests are done.
func rrSplit(all []InternalTest) (tests, examples []InternalTest) {
	for _, test := range all {
		if strings.HasPrefix(test.Name, "Example") {
			examples = append(examples, test)
		} else {
			tests = append(tests, test)
		}
	}
	return tests, examples
}

// rrAfterTests runs the examples once all the tests below root are done.
func rrAfterTests(root *common, t *T, examples []InternalTest) {
	if len(examples) == 0 {
		return
	}
	root.Cleanup(func() {
		for _, example := range examples {
			example.F(t)
		}
	})
}

func (eg InternalExample) rrCheck(t *T) {
	rrCaught.begin()
	eg.F()
	got := rrCaught.end()
	if slices.Equal(eg.rrLines(got), eg.rrLines(eg.Output)) {
		return
	}
	want := "want"
	if eg.Unordered {
		want = "want, in any order"
	}
	message := fmt.Sprintf("the example's output is not that of its comment\ngot:\n%s\n%s:\n%s", strings.TrimSpace(got), want, strings.TrimSpace(eg.Output))
	engine.ExampleFailed(reflect.ValueOf(eg.F).Pointer(), message)
	t.Fail()
}

// rrLines returns an output in the form in which it is compared.
func (eg InternalExample) rrLines(output string) []string {
	if os.PathSeparator == '\\' {
		output = strings.ReplaceAll(output, "\r\n", "\n")
	}
	lines := strings.Split(strings.TrimSpace(output), "\n")
	if eg.Unordered {
		slices.Sort(lines)
	}
	return lines
}

// rrCapture is standard output while an example runs. It outlasts a run, which may stop half way.
type rrCapture struct {
	// usual is what os.Stdout was. The example may close writer, so reader is a file of its own.
	usual, writer, reader *os.File
}

var rrCaught rrCapture

func (c *rrCapture) begin() {
	engine.API.Unobserved(func() {
		c.release()
		reader, err := os.CreateTemp("", "output")
		rrMust(err)
		writer, err := os.OpenFile(reader.Name(), os.O_WRONLY|os.O_APPEND, 0)
		rrMust(err)
		os.Remove(reader.Name()) // Windows refuses, and the file then goes with its folder
		c.usual, c.writer, c.reader = os.Stdout, writer, reader
		os.Stdout = writer
	})
}

func (c *rrCapture) end() (output string) {
	engine.API.Unobserved(func() {
		content, err := io.ReadAll(c.reader)
		rrMust(err)
		output = string(content)
		c.release()
	})
	return output
}

func (c *rrCapture) release() {
	if c.reader == nil {
		return
	}
	os.Stdout = c.usual
	c.writer.Close()
	c.reader.Close()
	*c = rrCapture{}
}

func rrMust(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "racerepro worker:", err)
		os.Exit(2)
	}
}
