package strategy

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// contractRun stands in for the engine. Its tasks lock one mutex, block and choose at random, and it
// checks each answer against the contract of Strategy.
type contractRun struct {
	t        *testing.T
	strategy Strategy
	dice     Dice
	moment   Moment
	mutex    int32
	holder   *Task
	// Every task that has not ended is on one of these lists.
	ready, queued, blocked []*Task
	// answers holds the ID of each task picked, each stall and each choice.
	answers []int
}

const contractTasks, contractSteps, contractStalls = 5, 12, 3

func runContract(t *testing.T, set *Set, s *model.Schedule) []int {
	c := contractRun{t: t, dice: Dice(s.Seed), moment: Moment{Slot: -1}}
	c.strategy, _ = set.For(s)
	for id := range contractTasks {
		c.makeReady(&Task{ID: id, Slot: id, Path: strconv.Itoa(id)})
	}
	stalls := 0
	for len(c.ready)+len(c.blocked) > 0 {
		c.moment.CanStall = stalls < contractStalls && c.dice.OneIn(4)
		next := c.pick()
		if next != nil {
			c.step(next)
			continue
		}
		if slices.ContainsFunc(c.ready, (*Task).CanRun) {
			require.True(t, c.moment.CanStall, "it picked nobody although a task could run")
			stalls++
		}
		c.answers = append(c.answers, model.StallPick)
		c.wakeAll(&c.blocked)
	}
	require.Empty(t, c.queued)
	return c.answers
}

func (c *contractRun) makeReady(task *Task) {
	c.ready = append(c.ready, task)
	c.strategy.Ready(task)
}

func (c *contractRun) unready(task *Task) {
	c.ready = slices.DeleteFunc(c.ready, func(other *Task) bool { return other == task })
	c.strategy.Unready(task)
	if c.moment.Current == task {
		c.moment.Current = nil
	}
}

func (c *contractRun) wakeAll(list *[]*Task) {
	for _, task := range *list {
		c.makeReady(task)
	}
	*list = nil
}

func (c *contractRun) pick() *Task {
	for {
		next := c.strategy.Next(&c.moment)
		c.moment.Fresh = false
		if next == nil {
			return nil
		}
		require.True(c.t, slices.Contains(c.ready, next), "it picked a task that is not ready")
		if next.CanRun() {
			return next
		}
		c.unready(next)
		c.queued = append(c.queued, next)
	}
}

func (c *contractRun) step(task *Task) {
	task.Steps++
	place := model.Place{Goroutine: task.Path, Nth: task.Steps}
	c.moment = Moment{Current: task, Fresh: true, Slot: task.Slot, Streak: 1, Place: place, Steps: c.moment.Steps + 1}
	task.After.Place = place
	n := 2 + c.dice.Below(3)
	choice := c.strategy.Choose(Question{At: place, N: n})
	require.True(c.t, 0 <= choice && choice < n, "it chose %d of %d", choice, n)
	c.answers = append(c.answers, task.ID, choice)

	if c.holder == task {
		c.holder, c.mutex = nil, 0
		c.wakeAll(&c.queued)
	} else if task.Gate != nil {
		c.holder, c.mutex = task, 1
	}
	task.Op, task.Gate, task.Object = abi.OpStore, nil, uintptr(1+c.dice.Below(2))
	task.Site, task.Gap = uint32(11+c.dice.Below(4)), c.dice.OneIn(2)
	switch {
	case task.Steps >= contractSteps && c.holder != task:
		c.unready(task)
	case c.dice.OneIn(5):
		c.unready(task)
		c.blocked = append(c.blocked, task)
	case c.holder != task && c.dice.OneIn(2):
		task.Op, task.Gate = abi.OpLock, &c.mutex
	}
}

// contractSchedule draws a strategy's parameters, and adds orders for the ones that follow some. Not all of those fit.
func contractSchedule(kind *Kind, run int) model.Schedule {
	var s model.Schedule
	Derive(&s, &model.Search{Strategy: kind.name, Profile: profiles()[5]}, run)
	d := Dice(run)
	anyone := func() string { return strconv.Itoa(d.Below(contractTasks + 1)) }
	for range 4 {
		place := model.Place{Goroutine: anyone(), Nth: d.Below(contractSteps)}
		s.Departures = append(s.Departures, model.Departure{Place: place, Pick: d.Below(6) - 1, Stalls: d.Below(2), Run: anyone()})
		s.Segments = append(s.Segments, model.Segment{Goroutine: anyone(), Until: d.Below(contractSteps), Stalls: d.Below(2)})
		s.Waits = append(s.Waits, model.Wait{After: model.Position{Place: place}, Stalls: d.Below(2), Patience: d.Below(20)})
		s.CutIn = model.CutIn{Goroutine: anyone(), Step: d.Below(2) * d.Below(40)}
		s.Prefix = append(s.Prefix, d.Below(contractTasks)-1)
	}
	return s
}

func TestEveryStrategyKeepsTheContract(t *testing.T) {
	for i := range table {
		kind := &table[i]
		t.Run(kind.name, func(t *testing.T) {
			require.Regexp(t, `^[a-z]+$`, kind.name)
			require.Equal(t, i, indexOf(kind.name), "the name is taken")
			if kind.has(inFlag) {
				require.True(t, kind.has(inSeeds), "its findings could not be replayed")
			}
			var reused Set
			for run := 1; run < 100; run++ {
				s := contractSchedule(kind, run)
				require.Equal(t, kind.name, s.Strategy)
				fresh := runContract(t, new(Set), &s)
				require.Equal(t, contractSchedule(kind, run), s, "the run changed its schedule")
				require.Equal(t, fresh, runContract(t, &reused, &s), "an earlier run shows")
			}
		})
	}
}

func TestSeedTokensHoldAllThatIsDrawn(t *testing.T) {
	for _, name := range namesWith(inSeeds) {
		for run := range 50 {
			var s model.Schedule
			Derive(&s, &model.Search{Strategy: name, Profile: profiles()[5]}, run)
			kept := model.Schedule{
				Strategy: s.Strategy, Seed: s.Seed, Stall: s.Stall, Patience: s.Patience, Steps: s.Steps, Coarse: s.Coarse, Points: s.Points,
			}
			kept.SetParameter(s.Parameter())
			require.Equal(t, s, kept)
		}
	}
}

func TestNamesFollowFromTheTable(t *testing.T) {
	require.NoError(t, CheckSearch(model.Auto))
	require.NoError(t, CheckSearch(model.PCT))
	require.EqualError(t, CheckSearch(model.Script), "want auto, random, pct, pos, sites or exhaustive")
	require.NoError(t, CheckSeed(model.Script))
	for _, name := range []string{"", "best", model.Auto, model.Plan, model.Delay, model.Guide} {
		require.ErrorContains(t, CheckSeed(name), strconv.Quote(name))
	}
	require.Equal(t, []string{model.Script, model.Plan, model.Delay, model.Waiting}, namesWith(needsRecorder))
}
