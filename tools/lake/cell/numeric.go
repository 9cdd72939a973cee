package cell

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// A numeric is four 16-bit numbers and then its digits in base 10,000. The four are the count of those digits, the
// power of the first, the sign, and how many decimal places to show.
const (
	maxDigits    = 1000
	negativeSign = 0x4000
)

var decimal = regexp.MustCompile(`^[-+]?(?:\d+\.?(\d*)|\.(\d+))(?:[eE]([-+]?\d{1,3}))?$`)

func parseNumeric(s string, t Type) (string, bool) {
	parts := decimal.FindStringSubmatch(strings.TrimSpace(s))
	if parts == nil || len(s) > 3*maxDigits {
		return "", false
	}
	scale := t.Scale
	if t.Precision == 0 {
		exponent, _ := strconv.Atoi(parts[3])
		scale = max(0, len(parts[1]+parts[2])-exponent)
	}
	exact, _ := new(big.Rat).SetString(parts[0])
	rounded, negative := strings.CutPrefix(exact.FloatString(scale), "-")
	whole, fraction, _ := strings.Cut(strings.TrimLeft(rounded, "0"), ".")
	if t.Precision > 0 && len(whole) > t.Precision-t.Scale {
		return "", false
	}

	digits := "000"[:-len(whole)&3] + whole + fraction + "000"[:-len(fraction)&3]
	weight, sign := (len(whole)+3)/4-1, 0
	for strings.HasPrefix(digits, "0000") {
		digits, weight = digits[4:], weight-1
	}
	for strings.HasSuffix(digits, "0000") {
		digits = digits[:len(digits)-4]
	}
	if digits == "" {
		weight = 0
	} else if negative {
		sign = negativeSign
	}
	words := []int{len(digits) / 4, weight, sign, scale}
	for ; digits != ""; digits = digits[4:] {
		digit, _ := strconv.Atoi(digits[:4])
		words = append(words, digit)
	}
	var data strings.Builder
	for _, word := range words {
		data.WriteString(bigEndian(int64(word), 2))
	}
	return data.String(), true
}

func word(data string, i int) int64 { return signed(data[2*i : 2*i+2]) }

func wellFormedNumeric(data string) bool {
	return len(data) >= 8 && int64(len(data)) == 8+2*word(data, 0) && word(data, 2)&^negativeSign == 0 &&
		max(word(data, 0), word(data, 1), -word(data, 1), word(data, 3)) <= maxDigits
}

func ratOf(data string) *big.Rat {
	n, base := new(big.Int), big.NewInt(10000)
	for i := range int(word(data, 0)) {
		n.Add(n.Mul(n, base), big.NewInt(word(data, 4+i)))
	}
	if word(data, 2) == negativeSign {
		n.Neg(n)
	}
	power := word(data, 1) + 1 - word(data, 0)
	shift := base.Exp(base, big.NewInt(max(power, -power)), nil)
	if power < 0 {
		return new(big.Rat).SetFrac(n, shift)
	}
	return new(big.Rat).SetInt(n.Mul(n, shift))
}

func formatNumeric(data string) string { return ratOf(data).FloatString(int(word(data, 3))) }

func compareNumerics(a, b string) int { return ratOf(a).Cmp(ratOf(b)) }
