package validate

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"
)

// A decimal is an exact number, 0.digits times ten to the power of point. Equal numbers
// have equal decimals, and an exponent is never expanded, so 1e-999 costs no more than 1.
type decimal struct {
	sign   int
	digits string // with no zero at either end
	point  int
}

// parseDecimal reads a JSON number.
func parseDecimal(text string) decimal {
	d := decimal{sign: 1}
	if text[0] == '-' {
		d.sign = -1
		text = text[1:]
	}
	if e := exponentAt(text); e >= 0 {
		d.point, _ = strconv.Atoi(text[e+1:]) // It is in range.
		text = text[:e]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if whole == "0" {
		whole = ""
	}
	d.digits = strings.TrimLeft(whole+fraction, "0")
	d.point += len(d.digits) - len(fraction)
	d.digits = strings.TrimRight(d.digits, "0")
	if d.digits == "" {
		return decimal{}
	}
	return d
}

func exponentAt(text string) int {
	for i := range len(text) {
		if text[i]|0x20 == 'e' {
			return i
		}
	}
	return -1
}

// inRange reports whether a JSON number is finite as a float64, and has an exponent of at most three digits.
func inRange(text string) bool {
	const overflowPoint, overflowDigits = 309, "1797693134862315808"
	e := exponentAt(text)
	if e < 0 && len(text) < overflowPoint {
		return true
	}
	if e >= 0 && len(strings.TrimLeft(text[e+1:], "+-0")) > 3 {
		return false
	}
	d := parseDecimal(text)
	return d.point < overflowPoint || d.point == overflowPoint && d.digits < overflowDigits
}

func (d decimal) compare(other decimal) int {
	if d.sign != other.sign {
		return cmp.Compare(d.sign, other.sign)
	}
	return d.sign * cmp.Or(cmp.Compare(d.point, other.point), strings.Compare(d.digits, other.digits))
}

// scale is the power of ten of the last digit.
func (d decimal) scale() int { return d.point - len(d.digits) }

func (d decimal) isInteger() bool { return d.scale() >= 0 }

// isMultipleOf takes a divisor above zero.
func (d decimal) isMultipleOf(divisor decimal, m *meter) bool {
	if d.sign == 0 {
		return true
	}
	zeros := d.scale() - divisor.scale()
	if zeros < 0 { // It has a digit where no multiple has one.
		return false
	}
	digits := d.digits + strings.Repeat("0", zeros)
	m.spend(2 + len(digits)/2 + len(divisor.digits)/2)
	if len(digits) < 19 && len(divisor.digits) < 19 {
		a, _ := strconv.ParseInt(digits, 10, 64)
		b, _ := strconv.ParseInt(divisor.digits, 10, 64)
		return a%b == 0
	}
	a, _ := new(big.Int).SetString(digits, 10)
	b, _ := new(big.Int).SetString(divisor.digits, 10)
	return a.Mod(a, b).Sign() == 0
}

// A bound is one of a schema's rules on numbers.
type bound struct {
	decimal
	// allows reports whether a number keeps to the bound.
	allows func(number, limit decimal, m *meter) bool
	// message has a place for the bound, and then for the number.
	message string
	shown   float64
}

func atLeast(number, limit decimal, _ *meter) bool { return number.compare(limit) >= 0 }
func above(number, limit decimal, _ *meter) bool   { return number.compare(limit) > 0 }
func atMost(number, limit decimal, _ *meter) bool  { return number.compare(limit) <= 0 }
func below(number, limit decimal, _ *meter) bool   { return number.compare(limit) < 0 }

func (r *rule) addBound(limit *big.Rat, allows func(number, limit decimal, m *meter) bool, message string) {
	if limit == nil {
		return
	}
	places, _ := limit.FloatPrec() // It was written in decimal, so this is exact.
	b := bound{decimal: parseDecimal(limit.FloatString(places)), allows: allows, message: message}
	b.shown, _ = limit.Float64()
	r.bounds = append(r.bounds, b)
}
