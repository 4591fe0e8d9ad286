package checkers

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
)

var address = regexp.MustCompile(`\b0x[0-9a-f]{6,}\b`)

// valuePrinter prints the user's values for one message. Addresses differ between replays, so it
// numbers them in the order in which they appear.
type valuePrinter struct{ addresses []string }

func (p *valuePrinter) print(value any) string {
	text := fmt.Sprintf("%+v", value)
	switch value.(type) {
	case fmt.Stringer, error:
	default:
		switch v := reflect.ValueOf(value); {
		case v.Kind() == reflect.String:
			return strconv.Quote(v.String())
		case v.Kind() == reflect.Pointer && !v.IsNil():
			text = fmt.Sprintf("(%T)(%p)", value, value) // checkers compare pointers, not what they point at
		}
	}
	return address.ReplaceAllStringFunc(text, p.number)
}

func (p *valuePrinter) number(address string) string {
	if !slices.Contains(p.addresses, address) {
		p.addresses = append(p.addresses, address)
	}
	return "#" + strconv.Itoa(slices.Index(p.addresses, address)+1)
}

// show prints a value that has a message to itself.
func show(value any) string { return new(valuePrinter).print(value) }
