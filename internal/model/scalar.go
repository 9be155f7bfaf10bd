package model

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// IsScalar reports whether v, which is addressable, is written as a single value.
func IsScalar(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Struct, reflect.Slice, reflect.Map, reflect.Pointer:
		return v.Addr().Type().Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
	}
	return true
}

// SetScalar reads text into v, and returns errors for Explain. The tags min and
// max bound a number; a duration with min must be more than zero. A date without
// an offset is in zone.
func SetScalar(v reflect.Value, text string, tag reflect.StructTag, zone *time.Location) (err error) {
	switch target := v.Addr().Interface().(type) {
	case *time.Time:
		*target, err = parseMoment(text, zone)
	case *Money:
		*target, err = ParseMoney(text)
	case *time.Duration:
		*target, err = parseDuration(text)
		if err == nil && *target == 0 && tag.Get("min") != "" {
			err = errors.New("this time cannot be zero; write a longer one, or remove the key to use its default")
		}
	case encoding.TextUnmarshaler:
		err = target.UnmarshalText([]byte(text))
	case *bool:
		*target, err = ParseBool(text)
	default:
		if v.Kind() != reflect.String {
			return setInteger(v, text, tag)
		}
		v.SetString(text)
	}
	return err
}

// setInteger reads decimal, whatever zeros lead it, or hexadecimal after 0x.
func setInteger(v reflect.Value, text string, tag reflect.StructTag) error {
	digits, base := strings.ReplaceAll(strings.ToLower(text), "_", ""), 10
	if rest, ok := strings.CutPrefix(digits, "0x"); ok {
		digits, base = rest, 16
	}
	n, err := strconv.ParseInt(digits, base, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return fmt.Errorf("%q is not a whole number; write digits only, like 1000", text)
	}
	least, most := integerRange(v, tag)
	if err != nil || n < least || n > most {
		return fmt.Errorf("%q is out of range; use a number from %d to %d", text, least, most)
	}
	v.Set(reflect.ValueOf(n).Convert(v.Type()))
	return nil
}

func integerRange(v reflect.Value, tag reflect.StructTag) (least, most int64) {
	least, _ = strconv.ParseInt(tag.Get("min"), 10, 64)
	if stated, err := strconv.ParseInt(tag.Get("max"), 10, 64); err == nil {
		return least, stated
	}
	bits := v.Type().Bits()
	if v.Kind() == reflect.Int {
		bits = 32
	}
	if v.CanInt() {
		bits--
	}
	return least, math.MaxInt64 >> max(0, 63-bits)
}

// ParseBool reads true, yes or on, or their opposites, in any case.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false; write true or false", text)
}

var leadingDays = regexp.MustCompile(`^(\d{1,5}(?:\.\d+)?)d(.*)$`)

// parseDuration is time.ParseDuration with days.
func parseDuration(text string) (time.Duration, error) {
	rest := text
	if match := leadingDays.FindStringSubmatch(text); match != nil {
		days, _ := strconv.ParseFloat(match[1], 64)
		rest = strconv.FormatFloat(days*24, 'f', -1, 64) + "h" + match[2]
	}
	d, err := time.ParseDuration(rest)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%q is not a length of time; write a number and a unit, like 500ms, 30s, 10m, 2h or 7d", text)
	}
	return d, nil
}

func parseMoment(text string, zone *time.Location) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339, time.DateTime} {
		if moment, err := time.ParseInLocation(layout, text, zone); err == nil {
			return moment, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a date; write it like 2027-03-01 or 2027-03-01T08:00:00+08:00", text)
}
