//go:build !linux

package worker

// copier makes no copies here. See the Linux version.
type copier struct{}

func (*copier) noteStart()  {}
func (*copier) serve() bool { return false }
func (*copier) giveWay()    {}
