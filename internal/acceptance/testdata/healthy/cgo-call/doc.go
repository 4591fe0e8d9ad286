// Package cgocall has no tests where there is no C compiler.
package cgocall
