// Package runtime groups what racerepro adds to a user's build: the hooks in the Go distribution
// (overlay) and the scheduling points of -mem (mem). None of it is API.
package runtime
