// Package acceptance holds the tests and benchmarks that build and run hooked binaries. Its testdata
// is a set of ordinary modules: see testdata/README.md.
package acceptance
