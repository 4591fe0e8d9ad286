//go:build !race

package runtime

func rrRaces() int { return 0 }
