package compat

import (
	"bytes"
	"slices"

	"github.com/valyala/fasthttp"
)

// jasminField indexes a jasminForm. The order is that of Jasmin's checks.
type jasminField uint8

const (
	jTo jasminField = iota
	jFrom
	jCoding
	jUsername
	jPassword
	jPriority
	jSchedule
	jValidity
	jDLR
	jDLRURL
	jDLRLevel
	jDLRMethod
	jTags
	jContent
	jHexContent
	jCustomTLVs
	jasminFieldCount
)

type jasminRule struct {
	name string
	// valid is nil where anything goes.
	valid func([]byte) bool
}

var jasminFields = [jasminFieldCount]jasminRule{
	jTo:       {"to", func(v []byte) bool { return isDigits(bytes.TrimPrefix(v, []byte("+"))) }},
	jFrom:     {"from", nil},
	jCoding:   {"coding", oneOf("0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "13", "14")},
	jUsername: {"username", isCredential},
	jPassword: {"password", isCredential},
	jPriority: {"priority", oneOf("0", "1", "2", "3")},
	jSchedule: {"sdt", func(v []byte) bool { return len(v) == 16 && isDigits(v[:15]) && bytes.ContainsAny(v[15:], "+-R") }},
	jValidity: {"validity-period", isDigits},
	jDLR:      {"dlr", oneOf("yes", "no")},
	jDLRURL: {"dlr-url", func(v []byte) bool {
		return bytes.HasPrefix(v, []byte("http://")) || bytes.HasPrefix(v, []byte("https://"))
	}},
	jDLRLevel:   {"dlr-level", oneOf("1", "2", "3")},
	jDLRMethod:  {"dlr-method", func(v []byte) bool { return isGet(v) || bytes.EqualFold(v, []byte("POST")) }},
	jTags:       {"tags", func(v []byte) bool { return len(bytes.Trim(v, tagCharacters)) == 0 }},
	jContent:    {"content", nil},
	jHexContent: {"hex-content", nil},
	jCustomTLVs: {"custom_tlvs", nil},
}

const tagCharacters = "-,0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

func oneOf(values ...string) func([]byte) bool {
	return func(v []byte) bool { return slices.Contains(values, string(v)) }
}

func isDigits(v []byte) bool {
	_, digits := leadingNumber(v)
	return digits > 0 && digits == len(v)
}

func isCredential(v []byte) bool { return len(v) >= 1 && len(v) <= 16 }

func isGet(method []byte) bool { return bytes.EqualFold(method, []byte("GET")) }

// fieldSet has a bit for each field.
type fieldSet uint32

func (s fieldSet) has(field jasminField) bool { return s&(1<<field) != 0 }

// The fields that each endpoint takes, and those of them that must be given.
const (
	balanceFields fieldSet = 1<<jUsername | 1<<jPassword
	mandatory              = balanceFields | 1<<jTo
	rateFields             = mandatory | 1<<jFrom | 1<<jCoding | 1<<jPriority | 1<<jValidity | 1<<jTags | 1<<jContent | 1<<jHexContent
	sendFields    fieldSet = 1<<jasminFieldCount - 1
)

// jasminForm is a request's fields, however they came. They point into the request.
type jasminForm struct {
	known, given fieldSet
	// notText marks those that JSON gave as neither a string nor a number.
	notText fieldSet
	values  [jasminFieldCount][]byte
	// unknown is about the first parameter that is not known, and unknownLeads says
	// that it came before all the others.
	unknown      *reply
	unknownLeads bool
}

func (f *jasminForm) number(field jasminField) int {
	n, _ := leadingNumber(f.values[field])
	return n
}

func (f *jasminForm) check() *reply {
	if f.unknownLeads {
		return f.unknown
	}
	for field := range jasminFieldCount {
		switch rule, given := &jasminFields[field], f.given.has(field); {
		case !given && (mandatory & f.known).has(field):
			return badRequest("Mandatory argument [" + rule.name + "] is not found.")
		case given && (f.notText.has(field) || rule.valid != nil && !rule.valid(f.values[field])):
			return f.invalid(field)
		}
	}
	return f.unknown
}

func (f *jasminForm) invalid(field jasminField) *reply {
	return badRequest("Argument [" + jasminFields[field].name + "] has an invalid value: [" + string(f.values[field]) + "].")
}

func badRequest(words string) *reply { return &reply{fasthttp.StatusBadRequest, words} }
