package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/racerepro/racerepro/internal/report"
)

// console is where results go, below a progress line if standard error is a terminal.
type console struct {
	report.Printer
	json bool
	// lost is the first error in writing to standard output.
	lost error

	mu         sync.Mutex
	activities map[string]string
	drawn      bool
	stop       func()
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

func newConsole() *console {
	c := &console{activities: map[string]string{}, stop: func() {}}
	c.printTo(os.Stdout)
	if isTerminal(os.Stderr) {
		done := make(chan struct{})
		var drawing sync.WaitGroup
		drawing.Go(func() { c.keepDrawing(done) })
		c.stop = sync.OnceFunc(func() {
			close(done)
			drawing.Wait()
		})
	}
	return c
}

func (c *console) printTo(f *os.File) {
	c.Out, c.Colour, c.Annotate = c.writer(f), isTerminal(f) && os.Getenv("NO_COLOR") == "", report.InActions()
}

// useJSON keeps standard output for results, and sends the rest to standard error.
func (c *console) useJSON(on bool) {
	if c.json = on; on {
		c.printTo(os.Stderr)
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func (c *console) writer(f *os.File) io.Writer {
	return writerFunc(func(p []byte) (int, error) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.erase()
		n, err := f.Write(p)
		if c.lost == nil && f == os.Stdout {
			c.lost = err
		}
		return n, err
	})
}

// result prints a test's verdict, in JSON or in words.
func (c *console) result(r *report.Result) {
	if !c.json {
		c.Result(r)
		return
	}
	encoder := json.NewEncoder(c.writer(os.Stdout))
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(r) // the writer keeps the error
}

// summary returns what gathers the rows of many tests.
func (c *console) summary(strict bool) *report.Summary {
	return &report.Summary{Printer: &c.Printer, Strict: strict, Silent: c.json}
}

// add is result for one row among many.
func (c *console) add(s *report.Summary, r *report.Result) {
	s.Add(r)
	if c.json {
		c.result(r)
	}
}

func (c *console) problem(err error) {
	errors := report.Printer{Out: c.writer(os.Stderr), Annotate: c.Annotate}
	for line := range strings.Lines("racerepro: " + err.Error()) {
		errors.Line("%s", strings.TrimRight(line, "\r\n"))
	}
}

func (c *console) status(activity, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.activities[activity] = text; text == "" {
		delete(c.activities, activity)
	}
}

func (c *console) keepDrawing(done <-chan struct{}) {
	ticker, began := time.NewTicker(100*time.Millisecond), time.Now()
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
			c.draw(time.Since(began))
		}
	}
}

func (c *console) draw(elapsed time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.activities) == 0 {
		c.erase()
		return
	}
	var texts []string
	for _, activity := range slices.Sorted(maps.Keys(c.activities)) {
		texts = append(texts, c.activities[activity])
	}
	width, _, err := term.GetSize(int(os.Stderr.Fd()))
	if err != nil || width < 2 {
		width = 80
	}
	line := []rune(report.Printable(fmt.Sprintf("[%.0fs] %s", elapsed.Seconds(), strings.Join(texts, " | "))))
	fmt.Fprint(os.Stderr, "\r", string(line[:min(len(line), width-1)]), "\x1b[K")
	c.drawn = true
}

func (c *console) erase() {
	if c.drawn {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		c.drawn = false
	}
}

// close removes the progress line for good.
func (c *console) close() {
	c.stop()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
}
