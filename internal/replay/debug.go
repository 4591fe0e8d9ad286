package replay

// Replaying under Delve.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
)

// FindDelve returns the path of dlv, or says how to get it.
func FindDelve() (string, error) {
	path, err := exec.LookPath("dlv")
	if err != nil {
		return "", errors.New("-debug needs Delve, and dlv is not on the PATH. Install it with:\n    go install github.com/go-delve/delve/cmd/dlv@latest")
	}
	return path, nil
}

// debugScript stops where the engine says, then selects the goroutine and its innermost frame of the user's code.
const debugScript = `
def main():
    stop = create_breakpoint({"FunctionName": %s, "Line": -1}).Breakpoint
    raw_command("continue")
    goroutine = eval(None, "goroutine").Variable.Value
    clear_breakpoint(stop.ID)
    dlv_command("goroutine " + str(goroutine))
    frames = stacktrace(goroutine, 100).Locations
    own = [i for i in range(len(frames)) if frames[i].Location.File.startswith((%s))]
    print(%s)
    dlv_command("frame " + str(own[0] if own else 0))
`

// Debug returns the command that opens a recording in Delve, stopped before a step counted from 1,
// or at the failure if that is 0. The replay is the same run, made beforehand without Delve.
func (p *Player) Debug(ctx context.Context, delve, path string, r *recording.Recording, step int) (*exec.Cmd, *Replay, error) {
	p.Build.Debug = true
	replay, err := p.File(ctx, path, r)
	if err != nil {
		return nil, nil, err
	}
	known := r.Known(path)
	job := &wire.Job{Schedule: known.Schedule, Detail: wire.Traced, Input: r.Input, Stop: wire.Stop{Step: step}}
	greeting := fmt.Sprintf("racerepro: stopped before step %d", step)
	switch run := replay.Run; {
	case step > run.Steps:
		return nil, nil, fmt.Errorf("-step %d: the run has only %s", step, report.Count(run.Steps, "step"))
	case step > 0 || run.Death != nil: // Delve stops by itself where a process dies
	case replay.Finding == nil:
		return nil, replay, nil
	default:
		f := replay.Finding
		job.Stop, greeting = wire.Stop{Step: f.Step, For: f.Kind, In: -1}, "racerepro: stopped at the "+string(f.Kind)
		if len(f.Parties) > 0 {
			job.Stop.In = f.Parties[0].ID
		}
	}
	program := replay.Target.Program(r.Subject)
	env, err := program.Alone(known.Epoch, job)
	if err != nil {
		return nil, nil, err
	}
	var roots strings.Builder
	for _, root := range replay.Target.Roots {
		roots.WriteString(strconv.Quote(root+"/") + ",")
	}
	script := filepath.Join(p.scratch, "stop.star")
	text := fmt.Sprintf(debugScript, strconv.Quote(inproc.MountPath+"/engine.stopForDebugger"), roots.String(), strconv.Quote(greeting))
	if replay.Run.Death != nil {
		text = "def main():\n    dlv_command(\"continue\")\n"
	}
	commands := filepath.Join(p.scratch, "commands")
	if err := errors.Join(os.WriteFile(script, []byte(text), 0o600), os.WriteFile(commands, []byte("source "+script+"\n"), 0o600)); err != nil {
		return nil, nil, err
	}
	args := []string{"exec", "--init", commands, "--wd", program.Dir, "--allow-non-terminal-interactive", program.Binary, "--"}
	cmd := exec.Command(delve, append(args, program.Args...)...)
	cmd.Env = env
	return cmd, replay, nil
}
