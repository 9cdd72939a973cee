package cell

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"
)

var text = kind{
	parse:   func(s string, _ Type) (string, bool) { return s, utf8.ValidString(s) && !strings.Contains(s, "\x00") },
	format:  func(data string) string { return data },
	compare: strings.Compare,
}

func integer(size int) kind {
	return kind{
		size: size,
		parse: func(s string, _ Type) (string, bool) {
			n, err := strconv.ParseInt(strings.TrimSpace(s), 10, 8*size)
			return bigEndian(n, size), err == nil
		},
		format:  func(data string) string { return strconv.FormatInt(signed(data), 10) },
		compare: compareSigned,
	}
}

func compareSigned(a, b string) int { return cmp.Compare(signed(a), signed(b)) }

func float(size int) kind {
	return kind{
		size: size,
		parse: func(s string, _ Type) (string, bool) {
			if s = strings.TrimSpace(s); strings.EqualFold(s, "-nan") {
				s = "nan"
			}
			f, err := strconv.ParseFloat(s, 8*size)
			if size == 4 {
				return bigEndian(int64(math.Float32bits(float32(f))), 4), err == nil
			}
			return bigEndian(int64(math.Float64bits(f)), 8), err == nil
		},
		format: func(data string) string {
			f, style := floatOf(data), byte('g')
			if math.IsInf(f, 0) {
				return strings.TrimPrefix(fmt.Sprint(f), "+") + "inity"
			}
			if size == 8 && math.Abs(f) >= 1 && math.Abs(f) < 1e15 {
				style = 'f'
			}
			return strconv.FormatFloat(f, style, -1, 8*size)
		},
		// Negating both puts NaN above every number, where PostgreSQL has it.
		compare: func(a, b string) int { return cmp.Compare(-floatOf(b), -floatOf(a)) },
	}
}

func floatOf(data string) float64 {
	if len(data) == 4 {
		return float64(math.Float32frombits(uint32(signed(data))))
	}
	return math.Float64frombits(uint64(signed(data)))
}

func parseBool(s string, _ Type) (string, bool) {
	switch strings.ToLower(strings.TrimSpace(s)) {
	case "t", "true", "y", "yes", "on", "1":
		return Flag(true).Data, true
	case "f", "false", "n", "no", "off", "0":
		return Flag(false).Data, true
	}
	return "", false
}

func formatBool(data string) string {
	if data == "\x00" {
		return "f"
	}
	return "t"
}

// parseBytea reads \x and hexadecimal digits, or text with \\ and octal escapes.
func parseBytea(s string, _ Type) (string, bool) {
	if digits, ok := strings.CutPrefix(s, `\x`); ok {
		data, err := hex.DecodeString(digits)
		return string(data), err == nil
	}
	var data []byte
	for {
		plain, rest, escaped := strings.Cut(s, `\`)
		if data = append(data, plain...); !escaped {
			return string(data), true
		}
		if strings.HasPrefix(rest, `\`) {
			data, s = append(data, '\\'), rest[1:]
		} else if n, err := strconv.ParseUint(rest[:min(3, len(rest))], 8, 8); err == nil && len(rest) >= 3 {
			data, s = append(data, byte(n)), rest[3:]
		} else {
			return "", false
		}
	}
}

func formatBytea(data string) string { return `\x` + hex.EncodeToString([]byte(data)) }

func parseUUID(s string, _ Type) (string, bool) {
	id, err := uuid.Parse(s)
	return string(id[:]), err == nil
}

func formatUUID(data string) string { return uuid.UUID([]byte(data)).String() }

// A tid is a page of 32 bits and a slot of 16, which DuckDB reads as signed.
const slotsInPage = 1 << 15

// RowID makes a tid.
func RowID(id int64) Value { return String(bigEndian(id/slotsInPage<<16|id%slotsInPage, 6)) }

// RowID reads a tid.
func (v Value) RowID() int64 { return v.Int()>>16*slotsInPage + v.Int()&0xffff }

// parseTID reads (page,slot), which DuckDB's updates put in quotes of their own.
func parseTID(s string, _ Type) (string, bool) {
	first, second, _ := strings.Cut(strings.Trim(s, "'()"), ",")
	page, badPage := strconv.ParseUint(first, 10, 32)
	slot, badSlot := strconv.ParseUint(second, 10, 15)
	return bigEndian(int64(page<<16|slot), 6), badPage == nil && badSlot == nil
}

func formatTID(data string) string {
	return fmt.Sprintf("(%d,%d)", uint32(signed(data[:4])), uint16(signed(data[4:])))
}
