// Package methods has small types that are checked through their methods alone. Each TestBuggy must fail,
// and each TestSound must pass.
package methods
