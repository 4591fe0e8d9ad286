package report

// What each goroutine in a finding holds, wants or does.

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// parties says what each goroutine involved is doing. Those that do the same are counted.
func (x *explainer) parties() []string {
	var rows [][]string
	var said []string
	others := map[string]int{}
	for _, p := range x.finding.Parties {
		if x.isHarness(p) || p.Bystander && (p.Stack.Site().Origin < model.Dependency || x.isSibling(p.ID)) {
			continue
		}
		lines := x.describe(p)
		if slices.Contains(said, lines[0]) && p.Role != finding.Reads && p.Role != finding.Writes || len(said) == mostParties {
			others[lines[0]]++
			continue
		}
		said = append(said, lines[0])
		rows = append(rows, []string{x.name(p), lines[0]})
		for _, line := range lines[1:] {
			rows = append(rows, []string{"", line})
		}
	}
	for _, row := range rows {
		if n := others[row[1]]; n > 0 {
			delete(others, row[1])
			row[0] += fmt.Sprintf(" and %d more", n)
		}
	}
	lines := align(rows)
	if len(others) > 0 {
		lines = append(lines, "... and others")
	}
	return lines
}

// describe returns what p does, then any further lines of its stack.
func (x *explainer) describe(p finding.Party) []string {
	var phrases []string
	for _, h := range p.Holds {
		if h.Stack.Site().Origin >= min(p.Stack.Site().Origin, model.Dependency) || x.wanted(h.Lock) {
			phrases = append(phrases, fmt.Sprintf("holds %s (%s)", x.lockName(h.Stack, h.Shared), Location(lineOf(h.Stack))))
		}
	}
	site := x.lineOfParty(p)
	at := fmt.Sprintf("%s (%s)", cmp.Or(x.wholeSelect(site), x.text(site), site.Func), Location(site))
	var more []string
	switch {
	case p.Role == finding.Exited:
		phrases = append(phrases, "has returned")
	case p.Role == finding.Nests:
		phrases = append(phrases, fmt.Sprintf("then takes %s (%s)", x.lockName(p.Stack, p.Op == abi.OpReadLock), Location(site)))
	case p.Role == finding.Waits && p.Lock != 0:
		phrases = append(phrases, fmt.Sprintf("waits for %s (%s)%s", x.lockName(p.Stack, p.Op == abi.OpReadLock), Location(site), x.heldBy(p)))
		more = x.callers(p, 1)
	case site.File == "":
		phrases = append(phrases, "has no stack to show")
	case p.Role == finding.Waits:
		phrases = append(phrases, "waits at "+at+inside(p.Stack))
		more = x.callers(p, 0)
	default:
		verb := map[finding.Role]string{finding.Fails: "at", finding.Spins: "loops at", finding.Reads: "reads at", finding.Writes: "writes at"}[p.Role]
		phrases, more = append(phrases, verb+" "+at), x.callers(p, mostFrames-1)
	}
	return slices.Concat([]string{strings.Join(phrases, ", ")}, more, x.descent(p))
}

// descent says what started a leaked goroutine. For one that runs no line of the user's, it adds the line that it came of.
func (x *explainer) descent(p finding.Party) (lines []string) {
	var said model.Frame
	if x.finding.Kind == finding.Leak {
		said = p.Spawn.Site()
	}
	if said.File != "" {
		lines = append(lines, fmt.Sprintf("started by %s (%s)", x.text(said), Location(said)))
	}
	origin := x.spawnOf(x.forebear(p.ID)).Site()
	if origin.Origin == model.User && origin != said && p.Stack.Site().Origin < model.User && !p.Bystander {
		lines = append(lines, fmt.Sprintf("goes back to %s (%s)", x.text(origin), Location(origin)))
	}
	return lines
}

// forebear returns the nearest of a goroutine and its ancestors that a line of the user's has started, or
// else a dependency's, or else -1.
func (x *explainer) forebear(id int) int {
	best, goroutines := -1, x.trace.Goroutines
	for 0 <= id && id < len(goroutines) {
		if x.spawnOf(id).Site().Origin > max(x.spawnOf(best).Site().Origin, model.Standard) {
			best = id
		}
		parent := goroutines[id].Path[:max(strings.LastIndex(goroutines[id].Path, "."), 0)]
		id = slices.IndexFunc(goroutines[:id], func(g model.Goroutine) bool { return g.Path == parent })
	}
	return best
}

func (x *explainer) spawnOf(id int) model.Stack {
	if id < 0 {
		return nil
	}
	return x.trace.Stacks[x.trace.Goroutines[id].Spawn]
}

// lineOf is Stack.Line, but settles for plumbing where there is nothing else.
func lineOf(stack model.Stack) model.Frame { return cmp.Or(stack.Line(), stack.Site()) }

// lineOfParty returns where p is. An assertion is the user's, whichever library makes it.
func (x *explainer) lineOfParty(p finding.Party) model.Frame {
	if x.finding.Kind == finding.Assertion {
		return pastPlumbing(p.Stack.Site(), p)
	}
	return pastPlumbing(lineOf(p.Stack), p)
}

// pastPlumbing puts the user's line in place of one such as testing.go's, as under t.Cleanup(wg.Wait).
func pastPlumbing(at model.Frame, p finding.Party) model.Frame {
	if (at.Plumbing || at.File == "") && p.Nearest.Origin > at.Origin {
		return p.Nearest
	}
	return at
}

// callers lists up to most frames that led to p's, and are of the same origin. From inside a dependency,
// it ends with the user's call.
func (x *explainer) callers(p finding.Party, most int) []string {
	site, call := x.lineOfParty(p), p.Stack.Site()
	var frames []model.Frame
	for _, f := range p.Stack[slices.Index(p.Stack, site)+1:] {
		if f.Origin == site.Origin && f.Origin >= model.Dependency && !p.Bystander && Location(f) != Location(site) && !x.declaresTest(f) {
			frames = append(frames, f)
		}
	}
	if call.Origin > site.Origin {
		frames = append(frames[:min(len(frames), max(most-1, 0))], call)
	} else {
		frames = frames[:min(len(frames), most)]
	}
	var lines []string
	for _, f := range frames {
		lines = append(lines, fmt.Sprintf("from %s (%s)", cmp.Or(x.text(f), f.Func), Location(f)))
	}
	return lines
}

// declaresTest reports whether a frame's line is a whole test, which says no more than the report's title.
func (x *explainer) declaresTest(f model.Frame) bool {
	return strings.HasPrefix(x.text(f), "func Test")
}

// inside names the function of the standard library in which a goroutine waits, where that is not plain from its own line.
func inside(stack model.Stack) string {
	if f := stack[:max(slices.Index(stack, lineOf(stack)), 0)].Line(); f.File != "" {
		return fmt.Sprintf(", in %s (%s)", f.Func, Location(f))
	}
	return ""
}

var lockCall = regexp.MustCompile(`([\pL_][\pL\pN_.\[\]]*)\.(?:(?:Try)?R?Lock|Do)\(`)

func (x *explainer) lockName(stack model.Stack, shared bool) string {
	name := "a lock"
	if match := lockCall.FindStringSubmatch(x.text(lineOf(stack))); match != nil {
		name = match[1]
	} else if within := inside(stack); within != "" {
		name += strings.TrimPrefix(within, ",")
	}
	if shared {
		name += " for reading"
	}
	return name
}

func (x *explainer) wanted(lock int) bool {
	return slices.ContainsFunc(x.finding.Parties, func(p finding.Party) bool { return p.Lock == lock })
}

func (x *explainer) heldBy(waiter finding.Party) string {
	var holders, writers []string
	onlyReaders := true
	for _, p := range x.finding.Parties {
		name := x.name(p)
		if p.ID == waiter.ID {
			name = "itself"
		}
		if i := slices.IndexFunc(p.Holds, func(h finding.Held) bool { return h.Lock == waiter.Lock }); i >= 0 {
			holders, onlyReaders = append(holders, name), onlyReaders && p.Holds[i].Shared
		} else if p.Lock == waiter.Lock && p.Op == abi.OpWriteLock {
			writers = append(writers, name)
		}
	}
	switch {
	case waiter.Op == abi.OpReadLock && onlyReaders && len(writers) > 0:
		return ", behind the waiting writer " + writers[0]
	case len(holders) > 0:
		return ", held by " + strings.Join(holders, " and ")
	}
	return ""
}

// nearest returns the line that stands for p in one sentence.
func nearest(p finding.Party) model.Frame {
	if at := p.Stack.Site(); at.Origin >= model.Dependency {
		return at
	}
	return pastPlumbing(cmp.Or(lineOf(p.Stack), p.Spawn.Site()), p)
}
