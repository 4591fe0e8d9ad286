//go:build !linux

package kernel

import (
	"errors"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/hosts"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Process has no calls to deal with, since they have no hooks here.
type Process struct{}

// The engine calls only BeginRun, EndRun and ChangedAny. See the Linux versions.

func (*Process) BeginRun(string)                         {}
func (*Process) EndRun(bool) Leftovers                   { return Leftovers{} }
func (*Process) ChangedAny() bool                        { return false }
func (*Process) Forget()                                 {}
func (*Process) Accesses(*abi.Call) []model.Access       { return nil }
func (*Process) Await(int, Event) Wait                   { return Wait{} }
func (*Process) Prepare(*abi.Call, *Pending, World) Wait { return Wait{} }
func (*Process) Finish(*abi.Call, *Pending, World) Effect {
	return Effect{}
}
func Private(*abi.Call) bool                       { return true }
func Covers(*abi.Call, int) bool                   { return false }
func Object(*abi.Call) uintptr                     { return 0 }
func (*Process) Poll(waits []Wait, _ int64) []bool { return make([]bool, len(waits)) }

func (*Process) AddDisk(*hosts.Host, int64) error           { return errors.ErrUnsupported }
func (*Process) Claim(*hosts.Host, int)                     {}
func (*Process) CloseAll(*hosts.Host)                       {}
func (*Process) PowerCut(*hosts.Host) (lost, spared string) { return "", "" }
func (*Process) DiskTrouble() error                         { return nil }
func (*Process) DropDisks()                                 {}
