package strategy

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// at is a use of a site by a goroutine from the go statement site/10.
func at(site uint32, tick int) model.Use {
	return model.Use{SiteCount: model.SiteCount{Site: site, Spawn: site / 10, Count: 1, Origin: model.User}, Tick: tick}
}

func orderOf(before, after uint32) *model.Lesson {
	return &model.Lesson{Orders: []model.Pair{{Before: at(before, 5), After: at(after, 9)}}}
}

// pupil is a learner with its search.
type pupil struct {
	Learner
	search model.Search
}

func newPupil(lessons ...*model.Lesson) *pupil {
	p := &pupil{search: model.Search{Strategy: model.Auto, Seed: 1}}
	for _, lesson := range lessons {
		p.Learn(&p.search, 5, lesson)
	}
	p.guide()
	return p
}

func (p *pupil) guide() { p.search.Guidance = p.Guide(&p.search.Profile) }

// derive returns and counts the runs of one generation.
func (p *pupil) derive(runs int) []model.Schedule {
	schedules := make([]model.Schedule, runs)
	for i := range schedules {
		Derive(&schedules[i], &p.search, LearningRuns+i)
		p.Count(&p.search, LearningRuns+i)
	}
	return schedules
}

func count(schedules []model.Schedule, matches func(model.Schedule) bool) int {
	return len(schedules) - len(slices.DeleteFunc(slices.Clone(schedules), matches))
}

func TestOrdersCountOnceAndHaveADirection(t *testing.T) {
	require.Equal(t, 2, newPupil(orderOf(10, 20), orderOf(10, 20), orderOf(20, 10)).Orders())
}

func TestUnrelatedGoroutinesTakeFewAttemptsFromABug(t *testing.T) {
	attempts := func(p *pupil) int {
		return count(p.derive(4000), func(s model.Schedule) bool {
			return len(s.Branches) == 0 && slices.ContainsFunc(s.Points, func(p model.ChangePoint) bool { return p.Site == 10 })
		})
	}
	lessons := []*model.Lesson{orderOf(10, 20)}
	alone := attempts(newPupil(lessons...))
	for site := range uint32(10) {
		lessons = append(lessons, orderOf(30+site, 40+site), orderOf(50+site, 60+site))
	}
	require.Greater(t, alone, 1000)
	require.Greater(t, attempts(newPupil(lessons...)), alone*3/4, "with twenty times the sites")
}

func TestAnOrderIsReversedUntilSomeRunShowsThat(t *testing.T) {
	reversals := func(p *pupil) int {
		return count(p.derive(400), func(s model.Schedule) bool {
			return len(s.Branches) == 1 && s.Branches[0].Holds && s.Branches[0].Tick == 4
		})
	}
	require.Zero(t, reversals(newPupil(orderOf(10, 20), orderOf(20, 10))))

	p := newPupil(orderOf(10, 20))
	require.Positive(t, reversals(p))
	p.guide()
	require.Zero(t, reversals(p), "it has had its tries")
}

func TestABranchRepeatsTheRunThatMetAGoal(t *testing.T) {
	p := newPupil()
	var first model.Schedule
	Derive(&first, &p.search, 5)
	p.Learn(&p.search, 5, &model.Lesson{Milestones: []model.Milestone{{Identity: 1, Tick: 7, Goal: true}}})
	p.guide()
	require.Greater(t, count(p.derive(100), func(s model.Schedule) bool {
		return s.Seed == first.Seed && s.Strategy == first.Strategy && len(s.Branches) == 1 && s.Branches[0].Tick == 7
	}), 10)
}

func TestSharesFollowResults(t *testing.T) {
	isPOS := func(s model.Schedule) bool { return s.Strategy == model.POS && len(s.Branches) == 0 }
	p := newPupil(orderOf(10, 20))
	before := p.derive(1000)
	for i, s := range before {
		if isPOS(s) {
			p.Learn(&p.search, LearningRuns+i, orderOf(10, uint32(100+i)))
		}
	}
	p.guide()
	require.Greater(t, count(p.derive(1000), isPOS), 3*count(before, isPOS))
}

func TestRunsAimedAtACycleAreCountedExactly(t *testing.T) {
	cycle := &model.Lesson{Cycles: []model.Cycle{{Identity: 1, Sites: []uint32{77, 88}}}}
	p := newPupil(cycle, cycle)
	aimed := count(p.derive(500), func(s model.Schedule) bool { return len(s.Points) == 2 && s.Points[1].Site == 88 })
	require.Len(t, p.Cycles(), 1)
	require.Greater(t, aimed, 50)
	require.Equal(t, aimed, p.Cycles()[0].Runs)
}

func TestAutomaticRunsKeepTheContractAndFitInASeedLine(t *testing.T) {
	p := newPupil(orderOf(11, 22), orderOf(12, 33), &model.Lesson{Cycles: []model.Cycle{{Sites: []uint32{13}}}})
	var reused Set
	for _, s := range p.derive(300) {
		require.NoError(t, CheckSeed(s.Strategy))
		kept := model.Schedule{
			Strategy: s.Strategy, Seed: s.Seed, Stall: s.Stall, Patience: s.Patience, Steps: s.Steps, Coarse: s.Coarse,
			Points: s.Points, Leaders: s.Leaders, Branches: s.Branches,
		}
		kept.SetParameter(s.Parameter())
		require.Equal(t, s, kept)
		require.Equal(t, runContract(t, new(Set), &s), runContract(t, &reused, &s), "an earlier run shows")
	}
}

func TestAWindowEndsAtItsSite(t *testing.T) {
	window := model.ChangePoint{Site: 1, Nth: 1, Until: 3, For: 1}
	require.Equal(t, "abbbaaaabb", simulate(model.Schedule{Strategy: model.Aim, Order: model.OldestFirst, Points: []model.ChangePoint{window}}, 5, 5))
}

func TestAWheelReachesEachSeriesOfChoicesAtAnEvenPace(t *testing.T) {
	const runs = 2400
	hits := map[[2]int]int{}
	for run := range uint64(runs) {
		w := wheel{point: run * firstTurn}
		hits[[2]int{w.among(1, 0, 3), w.Below(6)}]++
	}
	require.Len(t, hits, 12)
	for choices, n := range hits {
		require.InDelta(t, runs/24*(1+choices[0]), n, 4, choices)
	}
	require.Equal(t, -1, new(wheel).among(0, 0))
}

func TestTheTestsOwnUncontestedSitesWeighLittle(t *testing.T) {
	p := newPupil(orderOf(1, 20), orderOf(2, 20))
	p.search.Profile.Sites = []model.SiteCount{at(1, 0).SiteCount}
	p.guide()
	weights := map[uint32]int{}
	for _, target := range p.search.Guidance.Targets {
		weights[target.Site] = target.Weight
	}
	require.Equal(t, weights[1], weights[20])
	require.Equal(t, weights[1]/8, weights[2])
}

func TestLongerTestsHaveMoreThriftyRunsButNeverAll(t *testing.T) {
	for steps, want := range map[int]float64{0: 0, 500: 1.0 / 17, 2000: 0.5, 6000: 0.9, 1 << 30: 31.0 / 32} {
		const runs = 10_000
		n := 0
		for seed := range uint64(runs) {
			if thrifty(&model.Schedule{Seed: seed, Steps: steps}) {
				n++
			}
		}
		require.InDelta(t, want, float64(n)/runs, 0.015, steps)
	}
}

func TestAHeldGoroutineGoesFirstInSomeRunsAndItsRivalInOthers(t *testing.T) {
	schedules := newPupil(orderOf(10, 20)).derive(1000)
	for _, leader := range []uint32{1, 2} {
		require.Greater(t, count(schedules, func(s model.Schedule) bool {
			return len(s.Points) == 1 && s.Points[0].Site == 10 && slices.Contains(s.Leaders, leader)
		}), 20, leader)
	}
}

func TestTheFirstRunsTossCoinsOnlyIfThereAreGapsOutsideLoops(t *testing.T) {
	tacticWithGap := func(visits int) tactic {
		gap := model.Target{SiteCount: model.SiteCount{Gap: true, Count: visits}}
		return newDraw(&model.Search{Guidance: model.Guidance{Targets: []model.Target{gap}}}, 4).chooseTactic()
	}
	require.Equal(t, tossing, tacticWithGap(2))
	require.Equal(t, holding, tacticWithGap(60))
}
