package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// functionName names a goroutine after the function that it runs, or a closure after where it was
// started. The race detector's record of that is not exact: it lacks the caller of WaitGroup.Go.
func functionName(stack, spawn model.Stack, exactSpawn bool) string {
	entry := pastWrapper(stack, spawn)
	if started := spawn.Site(); started.Origin >= model.Dependency && entry.Func == "" { // it has had no scheduling point
		return closureName(started)
	}
	name := bareName(entry.Func)
	if started := spawn.Line(); entry.Origin == model.Standard && started.Origin >= model.Dependency && model.Enclosing(name) != name {
		entry.Line = started.Line // no reader knows the library's
		return closureName(entry)
	}
	if model.Enclosing(name) == name {
		return cmp.Or(name, "goroutine")
	}
	at := slices.IndexFunc(spawn, func(f model.Frame) bool {
		return f.File == entry.File && (exactSpawn || model.Enclosing(f.Func) == model.Enclosing(entry.Func))
	})
	switch {
	case at >= 0:
		entry.Line = spawn[at].Line
	case exactSpawn:
		return name
	}
	return closureName(entry)
}

// pastWrapper is Stack.Entry, but passes over the closure that the compiler makes of a go statement in the
// standard library, as for "go conn.writeLoop()". That is on the statement's own line.
func pastWrapper(stack, spawn model.Stack) model.Frame {
	entry := stack.Entry()
	onStatement := slices.ContainsFunc(spawn, func(f model.Frame) bool { return f.File == entry.File && f.Line == entry.Line })
	if at := slices.Index(stack, entry); at > 0 && onStatement && entry.Origin == model.Standard && stack[at-1].Origin == model.Standard {
		return stack[at-1]
	}
	return entry
}

func bareName(function string) string {
	return strings.TrimPrefix(function[strings.LastIndex(function, ")")+1:], ".")
}

func closureName(at model.Frame) string {
	name := model.Enclosing(bareName(at.Func))
	if strings.HasPrefix(name, "Test") { // the title has said it
		name = "go"
	}
	return fmt.Sprintf("%s@%d", name, at.Line)
}

// Names returns a distinct name for each goroutine of a trace. It begins with that of its host, as in "db/serve".
func Names(t *model.Trace, parties []finding.Party) []string {
	stacks := make([]model.Stack, len(t.Goroutines))
	consider := func(id int, stack model.Stack) {
		if 0 <= id && id < len(stacks) && stack.Entry().Origin > stacks[id].Entry().Origin {
			stacks[id] = stack
		}
	}
	for _, step := range t.Steps {
		if best := stacks[step.Goroutine]; len(best) == 0 || best.Site().Origin < model.User {
			consider(step.Goroutine, t.Stacks[step.Stack])
		}
	}
	for _, p := range parties {
		consider(p.ID, p.Stack)
	}
	names, count := make([]string, len(stacks)), map[string]int{}
	for id, g := range t.Goroutines {
		if names[id] = g.Name; g.Name == "" && !strings.Contains(g.Path, ".") && !strings.HasPrefix(g.Path, "deep") {
			names[id] = g.Path
		} else if g.Name == "" {
			names[id] = functionName(stacks[id], t.Stacks[g.Spawn], true)
		}
		if g.Host != "" && names[id] != g.Host {
			names[id] = g.Host + "/" + names[id]
		}
		count[names[id]]++
	}
	seen := map[string]int{}
	for id, name := range names {
		if count[name] > 1 {
			seen[name]++
			names[id] = fmt.Sprintf("%s#%d", name, seen[name])
		}
	}
	return names
}

var (
	goroutineLabel = regexp.MustCompile(model.LabelPrefix + `\d+`)
	columnGap      = regexp.MustCompile(`  +`)
)

// historyColumns is how many the table of a history has. The last holds the user's values.
const historyColumns = 4

// Logs returns all that a run logged, with names for its goroutines.
func Logs(run *model.Witness) (logs []string) {
	names := Names(&run.Trace, nil)
	for _, log := range run.Record.Logs {
		logs = append(logs, Relabel(log, names))
	}
	return logs
}

// Relabel puts names in place of the labels by which checkers refer to goroutines.
func Relabel(message string, names []string) string {
	if !goroutineLabel.MatchString(message) {
		return message
	}
	var rows [][]string
	for line := range strings.SplitSeq(message, "\n") {
		cells := columnGap.Split(line, historyColumns) // a history is a table, whose columns change their widths
		if !strings.HasPrefix(line, "time ") {
			cells = []string{line}
		}
		for i := range cells {
			cells[i] = goroutineLabel.ReplaceAllStringFunc(cells[i], func(found string) string {
				id, err := strconv.Atoi(strings.TrimPrefix(found, model.LabelPrefix))
				if err != nil || id >= len(names) {
					return found
				}
				return names[id]
			})
		}
		rows = append(rows, cells)
	}
	return strings.Join(align(rows), "\n")
}
