package spill

import "encoding/binary"

// AppendFields adds strings to a record as its payload.
func AppendFields(record []byte, fields ...string) []byte {
	for _, f := range fields {
		record = append(binary.AppendUvarint(record, uint64(len(f))), f...)
	}
	return record
}

// Fields returns a copy of the strings that AppendFields made into payload.
func Fields(payload []byte) []string {
	text := string(payload)
	fields := make([]string, 0, 8)
	for at := 0; at < len(payload); {
		size, n := binary.Uvarint(payload[at:])
		at += n + int(size)
		fields = append(fields, text[at-int(size):at])
	}
	return fields
}
