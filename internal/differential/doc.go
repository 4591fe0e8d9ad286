// Package differential holds only tests. They run generated programs under control and on the real
// runtime, which is the oracle for each model.
package differential
