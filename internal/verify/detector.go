package verify

// Gathering and reading the race detector's reports.

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/search"
)

// race is one report of the detector.
type race struct {
	report   string
	accesses []model.Frame
	// lines holds the text at each access.
	lines []string
}

// inPlaceOf rewrites the finding of a test's first race so that it describes this one.
func (r *race) inPlaceOf(f report.Finding, s source) *report.Finding {
	var places []string
	for _, at := range r.accesses {
		places = append(places, report.Location(at))
	}
	f.Message = "data race: " + strings.Join(places, " and ")
	f.Report = strings.Split(s.Scrub(r.report), "\n")
	f.Source, f.Line = r.accesses[0].File, r.accesses[0].Line
	f.Functions, f.Exact = nil, false
	f.Reason = "a replay reports only the first race of its run, which may be one that the base has too"
	return &f
}

func (s side) plainRaces(ctx context.Context, name string) ([]race, error) {
	const runs = 3 // one may miss a race
	var output strings.Builder
	for range runs {
		run, err := s.runPlainly(ctx, name)
		if err != nil {
			return nil, err
		}
		output.WriteString(run.Output)
	}
	return s.readRaces(output.String()), nil
}

func (s side) exploredRaces(ctx context.Context, r *recording.Recording, first []model.Known) ([]race, error) {
	var heard transcript
	overheard := pipeline.New(s.Pipeline.Target, s.Pipeline.Slots)
	overheard.Status = s.Pipeline.Status
	overheard.Program = func(subject recording.Subject) runner.Program {
		return overheardProgram{s.Pipeline.Program(subject), &heard}
	}
	request := s.counting(r, search.DefaultRuns)
	request.Config.First = first
	_, err := overheard.Run(ctx, request)
	return s.readRaces(heard.text.String()), err
}

const raceHeading, raceEnd = "WARNING: DATA RACE\n", "=================="

var raceFrame = regexp.MustCompile(`(?m)^  (\S.*)\(\)\n\s+(.+):(\d+)`)

func (s side) readRaces(output string) (races []race) {
	t, source := s.Pipeline.Target, s.source()
	classifier := model.Classifier{Source: t.Source, Roots: t.Roots}
	for _, text := range strings.Split(output, raceHeading)[1:] {
		text, _, _ = strings.Cut(text, raceEnd)
		r := race{report: strings.TrimSpace(text)}
		paragraphs := strings.Split(r.report, "\n\n")
		for _, access := range paragraphs[:min(2, len(paragraphs))] {
			var stack model.Stack
			for _, match := range raceFrame.FindAllStringSubmatch(access, -1) {
				line, _ := strconv.Atoi(match[3]) // digits
				stack = append(stack, classifier.Frame(match[1], match[2], line))
			}
			if at := stack.Site(); at.File != "" { // the detector may have lost the earlier stack
				r.accesses = append(r.accesses, at)
				r.lines = append(r.lines, source.statement(at).text)
			}
		}
		races = append(races, r)
	}
	return races
}

// transcript is the output of all the jobs of a search that reported a race.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

type overheardProgram struct {
	runner.Program
	heard *transcript
}

func (p overheardProgram) Start(ctx context.Context, epoch int64, premises model.Premises, limit time.Duration, more bool) (runner.Worker, error) {
	worker, err := p.Program.Start(ctx, epoch, premises, limit, more)
	if err != nil {
		return nil, err
	}
	return overheardWorker{worker, p.heard}, nil
}

type overheardWorker struct {
	runner.Worker
	heard *transcript
}

func (w overheardWorker) Do(ctx context.Context, job *wire.Job) (*wire.Reply, string, error) {
	reply, output, err := w.Worker.Do(ctx, job)
	if strings.Contains(output, raceHeading) {
		w.heard.mu.Lock()
		defer w.heard.mu.Unlock()
		w.heard.text.WriteString(output)
	}
	return reply, output, err
}
