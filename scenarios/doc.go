// Package scenarios holds six concurrency bugs of kinds seen in agent runtimes. They show how
// packages sched, sim and checkers are used. Nothing in this folder or below it is API.
//
// Each scenario has a root package that tells the story and holds the tests, and a subpackage for
// each variant: buggy, the attempted fix that a reviewer should reject, and fixed. The variants of a
// scenario are one file each, with the same names, so any of them can be copied over the fixed one.
// TestInvariants then fails.
//
// The folder corpus, at the root of the repository, has a recording of each failure.
package scenarios
