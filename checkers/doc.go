// Package checkers holds ready-made invariants for concurrent tests.
//
// Make a checker inside the body given to sched.Explore, with the body's t, and tell it what the
// code does, from any goroutine. When its rule is broken it fails t, naming the goroutines and the
// source lines on both sides.
//
//   - [Exclusion]: some sections never overlap.
//   - [AtMostOnce], [ExactlyOnce]: how often something happens for each key.
//   - [Pairing]: each call gets one result, after the call.
//   - [LockOrder]: locks are taken in a declared order.
//   - [Register], [Map], [Queue], and [History] for a [Model] of your own: operations are linearizable.
//     A history that is too hard to check is unknown, which is neither a pass nor a failure.
//
// What can be judged only at the end is judged in t.Cleanup, so wait for your goroutines before the
// body returns. The zero value of a checker is not usable.
//
// Inside a run a checker orders no goroutines, so it hides neither a bad schedule nor a data race.
// Outside a run it still works, but takes a mutex, which can hide both.
package checkers
