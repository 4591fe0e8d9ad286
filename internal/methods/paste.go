package methods

// Writing a failure as an ordinary test. It makes the same calls, and fails if they end as the charge says.

import (
	"encoding/json"
	"fmt"
	"go/format"
	"go/scanner"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/racerepro/racerepro/internal/importlines"
)

// script is the body of such a test.
type script struct {
	*Subject
	*failure
	names   *names
	samples [][]sample
	habits

	declarations, conditions []string
	// unchecked describes results that no condition can test.
	unchecked []string
}

// habits are what the calls do that is no failure, and must not fail the test once its bug is fixed.
type habits struct {
	// leaks says that goroutines may be left behind, and waits that some order leaves a call waiting.
	leaks, waits bool
}

// paste returns a note with a whole test file. observed is what the failing run observed.
func (s *Subject) paste(f *failure, observed []string, h habits) string {
	sc := &script{Subject: s, failure: f, names: s.names(), habits: h}
	for _, value := range observed {
		if encoded, ok := strings.CutPrefix(value, sampleMark); ok {
			_ = json.Unmarshal([]byte(encoded), &sc.samples) // without them, the test only makes the calls
		}
	}
	origin := s.caller.origin()
	options := ""
	if h.leaks || h.waits {
		options = `, sched.Allow("leak")`
	}
	explore := fmt.Sprintf("sched.Explore(t, func(t *testing.T) {\n%s}, sched.Runs(10000)%s)\n", sc.body(origin.create), options)
	test := fmt.Sprintf("func %s(t *testing.T) {\n%s}\n", sc.testName(), origin.withLocals(explore))
	file := fmt.Sprintf("package %s\n\nimport (\n%s)\n\n%s", origin.pkg, imports(test, origin.imports, sc.names.imports), test)
	if formatted, err := format.Source([]byte(file)); err == nil {
		file = string(formatted)
	}
	return "the same as a test to paste:\n\n" + strings.TrimSpace(file)
}

// testName adds the methods' names to the calling test's.
func (sc *script) testName() string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, sc.caller.Test) + "_"
	var used []string
	for _, c := range sc.calls {
		if !slices.Contains(used, c.method) {
			used = append(used, c.method)
		}
	}
	return name + strings.Join(used, "")
}

func (sc *script) body(create string) string {
	if len(sc.calls) == 0 {
		return "_ = " + create + "()\n"
	}
	calls := sc.statements(before)
	if !sc.sequential() {
		calls += "var wg sync.WaitGroup\n"
		for l := firstGoroutine; l <= lastGoroutine; l++ {
			if statements := sc.statements(l); strings.Count(statements, "\n") > 1 {
				calls += "wg.Go(func() {\n" + statements + "})\n"
			} else if statements != "" {
				calls += "wg.Go(func() { " + strings.TrimSpace(statements) + " })\n"
			}
		}
		calls += sc.join() + sc.statements(after)
	}
	text := "v := " + create + "()\n" + strings.Join(sc.declarations, "")
	if used, _ := identifiers(calls); used[withTimeout] {
		text += withTimeout + ` := func(d time.Duration) context.Context {
			ctx, cancel := context.WithTimeout(context.Background(), d)
			t.Cleanup(cancel)
			return ctx
		}` + "\n"
	}
	return text + calls + sc.verdict()
}

// join waits for the goroutines.
func (sc *script) join() string {
	switch {
	case !sc.waits:
		return "wg.Wait()\n"
	case sc.charge != nil && sc.charge.all(waiting) != 0:
		return "wg.Wait() // Still to add: some of these calls may rightly wait for ever.\n"
	}
	return `done := make(chan struct{})
		go func() { wg.Wait(); close(done) }()
		select {
		case <-done:
		case <-time.After(time.Minute):
			return // a call may rightly wait for ever
		}` + "\n"
}

// compared says that the test ends by looking at results. Otherwise it panics, races or hangs by itself.
func (sc *script) compared() bool {
	return sc.charge != nil && sc.charge.panic == "" && sc.charge.all(waiting) == 0 && len(sc.samples) == len(sc.calls)
}

func (sc *script) statements(l lane) (text string) {
	for _, i := range sc.in(l) {
		call := "v." + sc.source(sc.names, sc.calls[i], sc.palette) + "\n"
		if !sc.compared() {
			text += call
			continue
		}
		for _, j := range sc.charge.awaited(sc.scenario, i) {
			late := fmt.Sprintf("%sAfter%s", sc.label(i), strings.ToUpper(sc.label(j)))
			sc.declare(late, "bool", late)
			text += fmt.Sprintf("%s = %sDone.Load()\n", late, sc.label(j))
		}
		text += sc.assignment(i) + call
		if sc.isAwaited(i) {
			sc.declare(sc.label(i)+"Done", "atomic.Bool", "")
			text += sc.label(i) + "Done.Store(true)\n"
		}
	}
	return text
}

// label names a call by its goroutine and its place there, as in "a1".
func (sc *script) label(i int) string {
	l := sc.calls[i].lane
	return fmt.Sprint(strings.ToLower(l.String()), slices.Index(sc.in(l), i)+1)
}

func (sc *script) isAwaited(i int) bool {
	return slices.ContainsFunc(sc.orders()[0], func(j int) bool { return slices.Contains(sc.charge.awaited(sc.scenario, j), i) })
}

func (sc *script) declare(name, typ, condition string) {
	sc.declarations = append(sc.declarations, "var "+name+" "+typ+"\n")
	if condition != "" {
		sc.conditions = append(sc.conditions, condition)
	}
}

// assignment returns what goes before a call to keep the results that the charge needs.
func (sc *script) assignment(i int) string {
	results := sc.charge.fates[i].results
	targets, kept := slices.Repeat([]string{"_"}, len(results)), false
	for n, result := range results {
		sample := sc.samples[i][n]
		switch {
		case result == digest{}:
		case sample.Test == "":
			sc.unchecked = append(sc.unchecked, sc.calls[i].method+" gives "+sample.Text)
		default:
			targets[n] = sc.label(i)
			if kept {
				targets[n] += fmt.Sprint("r", n+1)
			}
			kept = true
			maps.Copy(sc.names.imports, sample.Imports)
			sc.declare(targets[n], sample.Type, strings.ReplaceAll(sample.Test, placeholder, targets[n]))
		}
	}
	if !kept {
		return ""
	}
	return strings.Join(targets, ", ") + " = "
}

func (sc *script) verdict() (text string) {
	for _, result := range sc.unchecked {
		text += "// Still to add: this is wrong only if " + result + ".\n"
	}
	switch {
	case len(sc.conditions) > 0:
		text += "if " + strings.Join(sc.conditions, " && ") + " {\n"
		text += fmt.Sprintf("t.Error(%q)\n}\n", noOrder)
	case sc.compared() && sc.waits && len(sc.unchecked) == 0:
		text += `t.Error("all these calls returned, which they never do one at a time")` + "\n"
	}
	return text
}

// identifiers returns the names in code that follow no dot, and those of them that come before one.
func identifiers(code string) (used, qualifiers map[string]bool) {
	used, qualifiers = map[string]bool{}, map[string]bool{}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), nil, 0)
	previous, name := token.ILLEGAL, ""
	for previous != token.EOF {
		_, kind, text := s.Scan()
		if kind == token.PERIOD {
			qualifiers[name] = true
		}
		if name = ""; kind == token.IDENT && previous != token.PERIOD {
			name, used[text] = text, true
		}
		previous = kind
	}
	return used, qualifiers
}

// imports returns the lines that import what code uses. Each of known holds package names by import path.
func imports(code string, known ...map[string]string) string {
	paths := map[string]string{}
	for _, own := range []string{"context", "errors", "fmt", "sync", "sync/atomic", "testing", "time", "github.com/racerepro/racerepro/sched"} {
		paths[path.Base(own)] = own
	}
	for _, each := range known {
		for _, importPath := range slices.Sorted(maps.Keys(each)) {
			if paths[each[importPath]] == "" {
				paths[each[importPath]] = importPath
			}
		}
	}
	_, qualifiers := identifiers(code)
	var block importlines.Block
	for name, importPath := range paths {
		if qualifiers[name] && name != "" {
			block.Add(name, importPath)
		}
	}
	return block.String()
}
