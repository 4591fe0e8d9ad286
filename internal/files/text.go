package files

import (
	"bytes"
	"unicode/utf16"
)

// UTF8 decodes a file that people edit. It goes by the byte order mark, which Windows tools add.
func UTF8(content []byte) []byte {
	little, big := bytes.HasPrefix(content, []byte{0xff, 0xfe}), bytes.HasPrefix(content, []byte{0xfe, 0xff})
	if !little && !big {
		return bytes.TrimPrefix(content, []byte("\ufeff"))
	}
	var units []uint16
	for i := 2; i+1 < len(content); i += 2 {
		if little {
			units = append(units, uint16(content[i+1])<<8|uint16(content[i]))
		} else {
			units = append(units, uint16(content[i])<<8|uint16(content[i+1]))
		}
	}
	return []byte(string(utf16.Decode(units)))
}
