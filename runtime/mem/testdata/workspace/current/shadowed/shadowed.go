// Package shadowed redeclares a name that the generated file needs.
package shadowed

var len int

// Grow adds one.
func Grow() { len++ }
