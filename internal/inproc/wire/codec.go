package wire

import (
	"bufio"
	"io"
	"reflect"
)

// Conn carries messages between a search and a worker, which are built from the same source. The
// standard encoders are out of reach: package testing must not come to depend on them.
type Conn struct {
	in  *bufio.Reader
	out io.Writer
	buf []byte
	err error
}

// NewConn returns a Conn that reads from in and writes to out.
func NewConn(in io.Reader, out io.Writer) *Conn { return &Conn{in: bufio.NewReader(in), out: out} }

// Message lists what a Conn carries.
type Message interface{ Setup | Hello | Job | Reply }

// Send writes one message.
func Send[M Message](c *Conn, message *M) error {
	c.buf = c.buf[:0]
	c.encode(reflect.ValueOf(message).Elem())
	_, err := c.out.Write(c.buf)
	return err
}

// Receive reads one message.
func Receive[M Message](c *Conn) (*M, error) {
	message := new(M)
	c.decode(reflect.ValueOf(message).Elem())
	return message, c.err
}

func (c *Conn) put(n uint64) {
	for ; n >= 0x80; n >>= 7 {
		c.buf = append(c.buf, byte(n)|0x80)
	}
	c.buf = append(c.buf, byte(n))
}

func (c *Conn) get() (n uint64) {
	for shift := 0; c.err == nil; shift += 7 {
		var b byte
		b, c.err = c.in.ReadByte()
		if n |= uint64(b&0x7f) << shift; b < 0x80 {
			return n
		}
	}
	return 0
}

func (c *Conn) encode(v reflect.Value) {
	switch v.Kind() {
	case reflect.Bool:
		if v.Bool() {
			c.put(1)
		} else {
			c.put(0)
		}
	case reflect.Int, reflect.Int64:
		c.put(uint64(v.Int()))
	case reflect.String:
		c.put(uint64(v.Len()))
		c.buf = append(c.buf, v.String()...)
	case reflect.Slice:
		c.put(uint64(v.Len()))
		for i := range v.Len() {
			c.encode(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			c.encode(v.Field(i))
		}
	default:
		c.put(v.Uint())
	}
}

func (c *Conn) decode(v reflect.Value) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(c.get() != 0)
	case reflect.Int, reflect.Int64:
		v.SetInt(int64(c.get()))
	case reflect.String:
		if text := make([]byte, c.length()); len(text) > 0 {
			_, c.err = io.ReadFull(c.in, text)
			v.SetString(string(text))
		}
	case reflect.Slice:
		for i, n := 0, c.length(); i < n && c.err == nil; i++ {
			v.Grow(1)
			v.SetLen(i + 1)
			c.decode(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			c.decode(v.Field(i))
		}
	default:
		v.SetUint(c.get())
	}
}

// length guards against a test that writes to the worker's descriptor.
func (c *Conn) length() int {
	n := c.get()
	if n > 1<<28 && c.err == nil {
		c.err = io.ErrUnexpectedEOF
	}
	if c.err != nil {
		return 0
	}
	return int(n)
}
