// Package key may be imported by the tests of package kinds.
package key

type Key string
