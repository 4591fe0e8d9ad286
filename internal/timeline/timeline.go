// Package timeline writes a trace as one self-contained HTML page.
package timeline

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Page is everything that the timeline shows.
type Page struct {
	// Title is the headline, such as "TestRestart: deadlock".
	Title string
	// Summary holds the lines at the head of the text report.
	Summary []string
	// Notice is an optional warning, such as that the replay diverged.
	Notice string
	// Command is the command line that replays the run.
	Command string
	// Trace has each fault's whole sentence in its What.
	Trace model.Trace
	// Past says which steps can have led to the failure. The page opens on those, or on all if it is nil.
	Past []bool
	// Culprits are the goroutines whose lanes come first in a crowd.
	Culprits []int
	// Cases has the text of the case that a select took, by the step's index.
	Cases map[int]string
	// Failing is the index of the failing step, or -1.
	Failing int
	// Source returns the lines of a file named in a frame, or nil if it is unreadable.
	// It is called once per file, and may itself be nil.
	Source func(file string) []string
}

//go:embed assets
var assets embed.FS

// document is what assets/page.html is filled from.
type document struct {
	Title, Summary, Notice, Command string
	// StrayLogs are the messages that belong to no step on the page.
	StrayLogs string
	Policy    string
	Style     template.CSS
	Script    template.JS
	Trace     traceData
}

// Write writes p as an HTML page that loads nothing else. Indices in p that are out of range are
// shown as unknown or left out.
func Write(w io.Writer, p Page) error {
	layout, err := template.ParseFS(assets, "assets/page.html")
	if err != nil {
		return fmt.Errorf("parsing the timeline's template: %w", err)
	}
	style, err := concatenate("theme.css", "page.css", "chart.css")
	if err != nil {
		return err
	}
	script, err := concatenate("dom.js", "trace.js", "scope.js", "rows.js", "lanes.js", "hosts.js", "chart.js", "details.js", "address.js", "main.js")
	if err != nil {
		return err
	}
	err = layout.Execute(w, document{
		Title:     clip(p.Title),
		Summary:   validText(strings.Join(p.Summary, "\n")),
		Notice:    validText(p.Notice),
		Command:   validText(p.Command),
		StrayLogs: validText(strayLogs(p.Trace)),
		Policy:    securityPolicy(style, script),
		Style:     template.CSS(style),
		Script:    template.JS(script),
		Trace:     newTraceData(p),
	})
	if err != nil {
		return fmt.Errorf("writing the timeline: %w", err)
	}
	return nil
}

func concatenate(names ...string) (string, error) {
	var all []byte
	for _, name := range names {
		content, err := assets.ReadFile("assets/" + name)
		if err != nil {
			return "", fmt.Errorf("reading the timeline's assets: %w", err)
		}
		all = append(append(all, '\n'), content...)
	}
	// Browsers normalise line ends before hashing, so a CRLF checkout would break the policy.
	return strings.ReplaceAll(string(all), "\r\n", "\n"), nil
}

// securityPolicy allows the page's own style and script, and nothing else. Trusted types also
// stop that script from ever turning a string into markup.
func securityPolicy(style, script string) string {
	return fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'; "+
		"require-trusted-types-for 'script'", hashSource(style), hashSource(script))
}

func hashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func strayLogs(trace model.Trace) string {
	var texts []string
	for _, log := range trace.Logs {
		if !inRange(log.Step, trace.Steps) {
			texts = append(texts, strings.TrimRight(log.Text, "\n"))
		}
	}
	return strings.Join(texts, "\n")
}
