// Package goflags reads and writes flags of the go command. Nothing else splits or joins GOFLAGS.
package goflags

import (
	"fmt"
	"slices"
	"strings"
)

// Flag is one flag, however it was spelled: --test.short has the name "short" and the value "true".
type Flag struct {
	Name, Value string
	// prefix is "test." if that was written. It hides -test.run from go generate, which has a -run too.
	prefix string
}

// String returns the flag as one word of a command line.
func (f Flag) String() string { return "-" + f.prefix + f.Name + "=" + f.Value }

// List holds flags in the order in which the go command meets them: GOFLAGS, then the command line.
type List []Flag

// separators end a word of GOFLAGS. Other white space, such as a form feed, does not.
const separators = " \t\n\r"

// Parse reads a value of GOFLAGS. A quote counts only at the start of a word, and nothing is escaped:
// '-run=a b' is one flag, and -run='a b' is a mistake.
func Parse(text string) (List, error) {
	var list List
	for {
		text = strings.TrimLeft(text, separators)
		if text == "" {
			return list, nil
		}
		word, rest, err := cutWord(text)
		if err != nil {
			return nil, err
		}
		flag, bare, ok := read(word)
		if !ok {
			return nil, fmt.Errorf("GOFLAGS: %q is not a flag", word)
		}
		if bare && slices.Contains(valued, flag.Name) {
			return nil, fmt.Errorf("GOFLAGS: %s needs a value, as in %[1]s=VALUE", word)
		}
		list = append(list, flag)
		text = rest
	}
}

func cutWord(text string) (word, rest string, err error) {
	if quote := text[:1]; quote == "'" || quote == `"` {
		word, rest, closed := strings.Cut(text[1:], quote)
		if !closed {
			return "", "", fmt.Errorf("GOFLAGS: a %s is never closed", quote)
		}
		return word, rest, nil
	}
	if end := strings.IndexAny(text, separators); end >= 0 {
		return text[:end], text[end:], nil
	}
	return text, "", nil
}

// read takes one word for a flag. A bare flag gets the value that it has if it is a boolean.
func read(word string) (flag Flag, bare, ok bool) {
	word, dashed := strings.CutPrefix(word, "-")
	name, value, hasValue := strings.Cut(strings.TrimPrefix(word, "-"), "=")
	if !hasValue {
		value = "true"
	}
	flag = Flag{Name: strings.TrimPrefix(name, "test."), Value: value}
	flag.prefix = strings.TrimSuffix(name, flag.Name)
	return flag, !hasValue, dashed && name != "" && name[0] != '-'
}

// Join returns the value of GOFLAGS from which the go command reads l.
func (l List) Join() (string, error) {
	words := l.Words()
	for i, word := range words {
		switch {
		case !strings.ContainsAny(word, separators):
		case !strings.Contains(word, "'"):
			words[i] = "'" + word + "'"
		case !strings.Contains(word, `"`):
			words[i] = `"` + word + `"`
		default:
			return "", fmt.Errorf("GOFLAGS cannot hold %s, which has a space and both kinds of quote", word)
		}
	}
	return strings.Join(words, " "), nil
}

// Words returns the flags for a command line.
func (l List) Words() []string {
	words := make([]string, len(l))
	for i, flag := range l {
		words[i] = flag.String()
	}
	return words
}

// Values returns each value of the named flag, for those that add up, as -gcflags does.
func (l List) Values(name string) []string {
	var values []string
	for _, flag := range l.Only(name) {
		values = append(values, flag.Value)
	}
	return values
}

// Last returns the value that counts for any other flag.
func (l List) Last(name string) (value string, given bool) {
	for _, flag := range slices.Backward(l) {
		if flag.Name == name {
			return flag.Value, true
		}
	}
	return "", false
}

// Only returns a copy with only the named flags.
func (l List) Only(names ...string) List {
	return slices.DeleteFunc(slices.Clone(l), func(f Flag) bool { return !slices.Contains(names, f.Name) })
}

// Without returns a copy without the named flags.
func (l List) Without(names ...string) List {
	return slices.DeleteFunc(slices.Clone(l), func(f Flag) bool { return slices.Contains(names, f.Name) })
}
