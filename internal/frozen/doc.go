// Package frozen tests that what a release made, and what it offered, still works. See README.md.
package frozen
