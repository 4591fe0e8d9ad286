package strategy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// table lists the strategies. The first stands in for a schedule that names none of them.
var table = [...]Kind{
	{model.Default, create[RoundRobin], nil, inSeeds},
	{model.Random, create[random], nil, inSeeds | inFlag},
	{model.PCT, create[pct], drawPCT, inSeeds | inFlag},
	{model.POS, create[pos], nil, inSeeds | inFlag},
	{model.Sites, create[sites], drawSites, inSeeds | inFlag},
	{model.Aim, create[aim], nil, inSeeds | needsGaps},
	{model.Revisit, create[revisit], nil, inSeeds | needsGaps},
	{model.Script, create[script], nil, inSeeds | needsRecorder},
	{model.Plan, create[plan], nil, needsRecorder},
	{model.Delay, create[delay], nil, needsRecorder},
	{model.Waiting, create[waiting], nil, needsRecorder},
	{model.Guide, create[Guide], nil, 0},
}

// Kind is one line of the table.
type Kind struct {
	// name is in lower-case letters, since it begins a seed token.
	name   string
	create func() Strategy
	// draw fills in the strategy's own parameters for one run of a search. It is nil if there are none.
	draw   func(s *model.Schedule, d *draw)
	traits traits
}

type traits uint8

const (
	inFlag        traits = 1 << iota // users may name it with -strategy
	inSeeds                          // a seed token may name it, since one holds all that it reads of a schedule
	needsRecorder                    // it goes by paths and places, which only a recorded run keeps
	needsGaps                        // it reads Task.Gap, which other runs leave unset
)

func create[T any, P interface {
	*T
	Strategy
}]() Strategy {
	return P(new(T))
}

func (k *Kind) has(t traits) bool { return k.traits&t != 0 }

// NeedsRecorder reports whether the strategy works only in a recorded run.
func (k *Kind) NeedsRecorder() bool { return k.has(needsRecorder) }

// DrawsFaults reports whether its runs draw their faults. The others take them from the schedule, or have none.
func (k *Kind) DrawsFaults() bool {
	return k.has(inSeeds) && !k.has(needsRecorder) && k.name != model.Default
}

// NeedsGaps reports whether the strategy reads Task.Gap in a run of s.
func (k *Kind) NeedsGaps(s *model.Schedule) bool {
	return k.has(needsGaps) && (k.name != model.Aim || s.Stickiness > 0 || len(s.Branches) > 0)
}

// indexOf returns the line with this name, or else the first.
func indexOf(name string) int {
	for i := range table {
		if table[i].name == name {
			return i
		}
	}
	return 0
}

func namesWith(t traits) []string {
	var names []string
	for i := range table {
		if table[i].has(t) {
			names = append(names, table[i].name)
		}
	}
	return names
}

// SearchNames lists what -strategy accepts, with its default first.
func SearchNames() []string {
	return slices.Concat([]string{model.Auto}, namesWith(inFlag), []string{model.Exhaustive})
}

// CheckSearch refuses a name that -strategy does not accept.
func CheckSearch(name string) error {
	names := SearchNames()
	if slices.Contains(names, name) {
		return nil
	}
	last := len(names) - 1
	return fmt.Errorf("want %s or %s", strings.Join(names[:last], ", "), names[last])
}

// CheckSeed refuses a strategy that a seed token may not name.
func CheckSeed(name string) error {
	if slices.Contains(namesWith(inSeeds), name) {
		return nil
	}
	return fmt.Errorf("this racerepro cannot replay a seed of strategy %q: a newer one may have printed it", name)
}

// Set holds one strategy of each kind, so that runs can reuse their memory.
type Set struct{ made [len(table)]Strategy }

// For returns the strategy that s names, ready for a new run, and its kind.
func (set *Set) For(s *model.Schedule) (Strategy, *Kind) {
	i := indexOf(s.Strategy)
	if set.made[i] == nil {
		set.made[i] = table[i].create()
	}
	set.made[i].Reset(s)
	return set.made[i], &table[i]
}
