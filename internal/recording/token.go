package recording

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Token is a run in one word, for replay -seed. It is the strategy's name and then fields, each a
// letter and a value, all separated by dots. The last field is a checksum.
type Token struct {
	Schedule model.Schedule
	Epoch    int64
	Call     Call
	// Finding and Print are Digest of the finding's key, with its statement if it has one, and 24 bits of the run's fingerprint.
	Finding, Print uint32
	// Severity is what the search concluded. The first release's tokens do not say.
	Severity finding.Severity
}

// severities gives each its number in a token.
var severities = []finding.Severity{"", finding.Failure, finding.Warning}

// Evidence returns what the token tells of its finding, beyond the one run.
func (t Token) Evidence() finding.Evidence {
	// The first release replayed every stuck leak as a failure, and its tokens keep that meaning.
	return finding.Evidence{Recorded: t.Severity, EndsElsewhere: t.Severity == ""}
}

// Digest shortens a finding's key.
func Digest(key string) uint32 { return hash24(key) }

// ShortPrint shortens a fingerprint.
func ShortPrint(fingerprint uint64) uint32 { return uint32(fingerprint >> 40) }

func hash24(text string) uint32 {
	h := fnv.New32a()
	h.Write([]byte(text))
	return h.Sum32()>>8 ^ h.Sum32()&0xff
}

// bulk holds the parts of a token that are not numbers.
type bulk struct {
	Call
	Schedule []Departure `json:"schedule,omitempty"`
	Environment
	// Exposure is for a run that draws its faults.
	Exposure []int `json:"exposure,omitempty"`
}

const microsecond = 1000

func (t Token) String() string {
	s := &t.Schedule
	fields := []string{s.Strategy}
	for _, number := range []struct {
		letter string
		value  uint64
	}{
		{"r", s.Seed}, {"t", uint64(t.Epoch / microsecond)}, {"s", uint64(s.Stall)}, {"k", uint64(s.Steps)}, {"d", uint64(s.Parameter())},
		{"l", uint64(s.Patience)}, {"n", uint64(t.Call.N)}, {"f", uint64(t.Finding)}, {"h", uint64(t.Print)},
		{"g", uint64(slices.Index(severities, t.Severity))}, {"v", uint64(s.Revision() - abi.Rules1)},
		{"e", uint64(s.Cutoff.Steps)}, {"m", uint64(s.Cutoff.StepTime)},
	} {
		if number.value != 0 {
			fields = append(fields, number.letter+strconv.FormatUint(number.value, 36))
		}
	}
	for _, p := range s.Points {
		letter := "p"
		if p.All {
			letter = "a"
		}
		fields = append(fields, letter+strconv.FormatUint(uint64(p.Nth)<<32|uint64(p.Site), 36))
		if p.For > 0 {
			fields = append(fields, "w"+strconv.FormatUint(uint64(p.For), 36))
		}
		if p.Until != 0 {
			fields = append(fields, "u"+strconv.FormatUint(uint64(p.Until), 36))
		}
	}
	for _, spawn := range s.Leaders {
		fields = append(fields, "q"+strconv.FormatUint(uint64(spawn), 36))
	}
	for _, b := range s.Branches {
		letter := "b"
		if b.Holds {
			letter = "y"
		}
		fields = append(fields, letter+strconv.FormatUint(uint64(b.Tick)<<32|uint64(b.Seed), 36))
	}
	if s.Coarse {
		fields = append(fields, "o1")
	}
	if c := t.Call; len(s.Departures) > 0 || c.Subtest != "" || len(c.Input) > 0 || len(c.Earlier) > 0 || len(c.Tests) > 0 || s.Zone != "" || len(s.Unset) > 0 || len(s.Exposure) > 0 {
		fields = append(fields, "x"+pack(bulk{t.Call, departures(s.Departures), environmentOf(s.Premises), s.Exposure}))
	}
	body := strings.Join(fields, ".")
	return body + "." + checksum(body)
}

func checksum(body string) string { return "c" + strconv.FormatUint(uint64(hash24(body)%(36*36)), 36) }

func pack(b bulk) string {
	var packed bytes.Buffer
	// Neither a valid level nor writing plain data to memory can fail.
	w, _ := flate.NewWriterDict(&packed, flate.BestCompression, []byte(dictionary))
	_ = json.NewEncoder(w).Encode(b)
	_ = w.Close()
	return base64.RawURLEncoding.EncodeToString(packed.Bytes())
}

// dictionary primes the compressor. Old tokens depend on it.
const dictionary = `{"subtest":"","call":1,"input":"AAAA","schedule":[{"goroutine":"test.1","site":"_test.go:","op":"Unlock","nth":1,"pick":1,"stalls":1,"then":"test.2"},`

func unpack(text string) (b bulk, err error) {
	packed, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil {
		return b, err
	}
	err = json.NewDecoder(io.LimitReader(flate.NewReaderDict(bytes.NewReader(packed), []byte(dictionary)), MaxSize)).Decode(&b)
	return b, err
}

var strategyName = regexp.MustCompile(`^[a-z]+$`)

// ParseToken reads what Token.String wrote. Whether the strategy exists is for strategy.CheckSeed to say.
func ParseToken(text string) (Token, error) {
	t, err := parseToken(text)
	if err != nil {
		return t, fmt.Errorf("%q is not a replay seed: %w", text, err)
	}
	return t, nil
}

func parseToken(text string) (t Token, err error) {
	fields := strings.Split(text, ".")
	last := len(fields) - 1
	if last == 0 || !strategyName.MatchString(fields[0]) {
		return t, errors.New("copy the whole word after -seed from a report's replay line")
	}
	if fields[last] != checksum(strings.Join(fields[:last], ".")) {
		return t, errors.New("it is cut short or mistyped")
	}
	t.Schedule.Strategy, t.Schedule.Rules = fields[0], abi.Rules1
	for _, field := range fields[1:last] {
		if err := t.set(field); err != nil {
			return t, fmt.Errorf("its part %q is not valid", field)
		}
	}
	if t.Schedule.Rules > abi.NewestRules {
		return t, errNewerRules(t.Schedule.Rules)
	}
	return t, nil
}

func (t *Token) set(field string) error {
	const deepest = 40
	s := &t.Schedule
	if packed, ok := strings.CutPrefix(field, "x"); ok {
		b, err := unpack(packed)
		t.Call, s.Departures = b.Call, modelDepartures(b.Schedule)
		s.Premises, s.Exposure = b.premises(s.Rules), b.Exposure
		if !s.Valid() {
			return errors.New("bad environment")
		}
		return err
	}
	n, err := strconv.ParseUint(field[min(1, len(field)):], 36, 63)
	if err != nil {
		return err
	}
	switch letter := field[0]; {
	case letter == 'r':
		s.Seed = n
	case letter == 't':
		t.Epoch = int64(n) * microsecond
	case letter == 's':
		s.Stall = int64(n)
	case letter == 'k':
		s.Steps = int(n)
	case letter == 'd' && n <= deepest:
		s.SetParameter(int(n))
	case letter == 'l':
		s.Patience = int(n)
	case letter == 'v' && n <= deepest:
		s.Rules = abi.Rules1 + abi.Rules(n)
	case letter == 'e':
		s.Cutoff.Steps = int(n)
	case letter == 'm':
		s.Cutoff.StepTime = int64(n)
	case letter == 'n':
		t.Call.N = int(n)
	case letter == 'o':
		s.Coarse = true
	case letter == 'w' && len(s.Points) > 0:
		s.Points[len(s.Points)-1].For = int(n)
	case letter == 'u' && len(s.Points) > 0:
		s.Points[len(s.Points)-1].Until = uint32(n)
	case letter == 'q':
		s.Leaders = append(s.Leaders, uint32(n))
	case letter == 'b' || letter == 'y':
		s.Branches = append(s.Branches, model.Branch{Tick: int(n >> 32), Seed: uint32(n), Holds: letter == 'y'})
	case letter == 'f':
		t.Finding = uint32(n)
	case letter == 'g' && n < uint64(len(severities)):
		t.Severity = severities[n]
	case letter == 'h':
		t.Print = uint32(n)
	case letter == 'p' || letter == 'a':
		s.Points = append(s.Points, model.ChangePoint{Site: uint32(n), Nth: int(n >> 32), All: letter == 'a'})
	default:
		return errors.New("unknown")
	}
	return nil
}
