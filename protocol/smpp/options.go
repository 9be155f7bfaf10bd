package smpp

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Options are the settings of one SMPP link. Version, SystemType, AddressRange,
// BindTON and BindNPI go in our bind, so they matter only to a client.
type Options struct {
	Version      Version `yaml:"version"`
	SystemType   string  `yaml:"system_type"`
	AddressRange string  `yaml:"address_range"`
	BindTON      uint8   `yaml:"bind_ton"`
	BindNPI      uint8   `yaml:"bind_npi"`
	ServiceType  string  `yaml:"service_type"`
	// MessagingMode, unless it is the default, replaces that of every submit.
	MessagingMode MessagingMode `yaml:"messaging_mode"`

	// These replace the TON and NPI of every address that we send.
	SourceTON      *uint8 `yaml:"source_ton"`
	SourceNPI      *uint8 `yaml:"source_npi"`
	DestinationTON *uint8 `yaml:"destination_ton"`
	DestinationNPI *uint8 `yaml:"destination_npi"`
	// DetectNumbering keeps those four from making a number of a name, and the TONs from
	// changing an international one.
	DetectNumbering bool           `yaml:"detect_numbering"`
	AddressCharset  AddressCharset `yaml:"address_charset"`

	Alphabet     Alphabet     `yaml:"alphabet"`
	Coding1      Coding1      `yaml:"coding_1"`
	LongMessages LongMessages `yaml:"long_messages"`
	// NationalLanguages may be written with their shift tables, in place of UCS-2.
	NationalLanguages []text.Language `yaml:"national_languages"`
	// TLVs are added to every submit and reply that we send.
	TLVs     []TLV               `yaml:"tlvs"`
	PassTLVs protocol.TLVChoices `yaml:"pass_tlvs"`
	// SendValidity is false for carriers that refuse any validity_period.
	SendValidity bool `yaml:"send_validity"`
}

// TLV is a vendor's optional parameter. Text is sent with no closing zero.
type TLV struct {
	Tag  uint16 `yaml:"tag"`
	Hex  string `yaml:"hex"`
	Text string `yaml:"text"`
}

// maxVendorValue keeps a vendor's TLV small beside the largest payload.
const maxVendorValue = 1024

func newOptions() *Options { return &Options{Version: Version34, SendValidity: true} }

// Validate implements protocol.Options.
func (o *Options) Validate() error {
	for _, field := range []struct {
		key, value string
		size       int
	}{
		{"system_type", o.SystemType, systemTypeSize},
		{"address_range", o.AddressRange, addressRangeSize},
		{"service_type", o.ServiceType, serviceTypeSize},
	} {
		if len(field.value) >= field.size || strings.ContainsRune(field.value, 0) {
			return fmt.Errorf("%s: must be at most %d bytes, none of them zero", field.key, field.size-1)
		}
	}
	if o.Version < Version34 && o.LongMessages != UDH {
		return fmt.Errorf("long_messages: %s needs version 3.4", o.LongMessages)
	}
	if o.Version < Version34 && len(o.TLVs) > 0 {
		return errors.New("tlvs: they need version 3.4")
	}
	if len(o.NationalLanguages) > 0 && !o.speaksGSM() {
		return fmt.Errorf("national_languages: they need the alphabet gsm or gsm-packed, not %s", o.Alphabet)
	}
	for i, tlv := range o.TLVs {
		if _, err := tlv.value(); err != nil {
			return fmt.Errorf("tlvs[%d].%w", i, err)
		}
	}
	return nil
}

func (t TLV) value() ([]byte, error) {
	value, err := hex.DecodeString(t.Hex)
	switch {
	case t.Tag == 0:
		return nil, errors.New("tag: is required")
	case slices.Contains(ContentTags, t.Tag):
		return nil, fmt.Errorf("tag: %s is set by long_messages", tagName(t.Tag))
	case t.Hex != "" && t.Text != "":
		return nil, errors.New("text: give hex or text, not both")
	case err != nil || len(value) > maxVendorValue:
		return nil, fmt.Errorf("hex: must be up to %d pairs of hexadecimal digits", maxVendorValue)
	case len(t.Text) > maxVendorValue:
		return nil, fmt.Errorf("text: must be at most %d bytes", maxVendorValue)
	}
	return append(value, t.Text...), nil
}

// Text implements protocol.Options.
func (o *Options) Text() text.Profile {
	profile := text.Standard
	profile.Narrow, profile.Method = o.Alphabet.coding(), text.Method(o.LongMessages)
	profile.Languages = text.LanguagesOf(o.NationalLanguages...)
	return profile
}

// Carriage implements protocol.Options.
func (o *Options) Carriage() protocol.Carriage {
	var own []byte
	for _, tlv := range o.TLVs {
		value, _ := tlv.value() // Validate has checked it.
		own = protocol.AppendTLV(own, tlv.Tag, value)
	}
	return protocol.Carriage{
		Family: protocol.FamilySMPP, HasTLVs: o.Version >= Version34, Own: protocol.TLVs(own), Pass: o.PassTLVs,
		Guarded: guardedTags, Reserved: ContentTags, Fields: carriedFields,
	}
}

// MessagingMode is the low bits of a submit's esm_class.
type MessagingMode uint8

// The modes that a link may be set to.
const (
	DefaultMode     MessagingMode = 0
	Datagram        MessagingMode = 1
	StoreAndForward MessagingMode = 3
)

func (m MessagingMode) String() string {
	return [...]string{"default", "datagram", "transaction", "store-and-forward"}[m]
}

// UnmarshalText reads a mode's name.
func (m *MessagingMode) UnmarshalText(name []byte) error {
	return choose(m, name, DefaultMode, Datagram, StoreAndForward)
}

// Version is an interface_version.
type Version uint8

// The versions that we bind with.
const (
	Version33 Version = 0x33
	Version34 Version = 0x34
)

func (v Version) String() string { return fmt.Sprintf("%d.%d", uint8(v>>4), uint8(v&0xF)) }

// UnmarshalText reads 3.3 or 3.4.
func (v *Version) UnmarshalText(name []byte) error {
	return choose(v, name, Version33, Version34)
}

// Alphabet is what data_coding 0 means on a link.
type Alphabet uint8

// GSM has one septet in each octet, and GSMPacked eight in seven.
const (
	GSM Alphabet = iota
	GSMPacked
	Latin1
	ASCII
	// UTF8 is GSM's characters, and as many of them, written in UTF-8.
	UTF8
)

func (a Alphabet) String() string {
	return [...]string{"gsm", "gsm-packed", "latin1", "ascii", "utf8"}[a]
}

// UnmarshalText reads an alphabet's name.
func (a *Alphabet) UnmarshalText(name []byte) error {
	return choose(a, name, GSM, GSMPacked, Latin1, ASCII, UTF8)
}

func (a Alphabet) coding() text.Coding {
	return [...]text.Coding{text.GSM, text.GSM, text.Latin1, text.ASCII, text.GSM}[a]
}

// read is the coding of what a peer writes in the alphabet.
func (a Alphabet) read() text.Coding {
	if a == UTF8 {
		return text.UTF8
	}
	return a.coding()
}

// Coding1 is how data_coding 1 is read. The standard says ASCII, and some libraries write GSM.
type Coding1 uint8

// Coding1Auto goes by the octets of each message.
const (
	Coding1Auto Coding1 = iota
	Coding1ASCII
	Coding1GSM
)

func (c Coding1) String() string { return [...]string{"auto", "ascii", "gsm"}[c] }

// UnmarshalText reads a reading's name.
func (c *Coding1) UnmarshalText(name []byte) error {
	return choose(c, name, Coding1Auto, Coding1ASCII, Coding1GSM)
}

func (c Coding1) coding() text.Coding {
	return [...]text.Coding{text.ASCIIOrGSM, text.ASCII, text.GSM}[c]
}

// LongMessages is how we send content that needs several parts.
type LongMessages text.Method

// The methods, as in package text.
const (
	UDH     = LongMessages(text.UDH)
	SAR     = LongMessages(text.SAR)
	Payload = LongMessages(text.Payload)
)

func (l LongMessages) String() string {
	return [...]string{UDH: "udh", SAR: "sar", Payload: "payload"}[l]
}

// UnmarshalText reads a method's name.
func (l *LongMessages) UnmarshalText(name []byte) error { return choose(l, name, UDH, SAR, Payload) }

func choose[T fmt.Stringer](target *T, name []byte, choices ...T) error {
	var names []string
	for _, choice := range choices {
		if choice.String() == string(name) {
			*target = choice
			return nil
		}
		names = append(names, choice.String())
	}
	return fmt.Errorf("%q is not one of %s", name, strings.Join(names, ", "))
}
