//go:build !linux

package offspring

func setMark(Mark) bool { return false }

func markOf(int) Mark { return 0 }

func others() []int { return nil }

func latestID() int { return 0 }
