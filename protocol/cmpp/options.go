package cmpp

import (
	"cmp"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Options are the settings of a CMPP link.
type Options struct {
	// Version is the layout spoken, whatever the peer's CONNECT says.
	Version Version `yaml:"version"`
	// ServiceID labels every message.
	ServiceID string `yaml:"service_id"`
	// CompanyCode is sent as Msg_src. Default: the login name.
	CompanyCode string `yaml:"company_code"`
	// FeeUserType says who pays: 0 recipient, 1 sender, 2 SP, 3 FeeTerminalID.
	FeeUserType   int    `yaml:"fee_user_type"`
	FeeTerminalID string `yaml:"fee_terminal_id"`
	FeeType       string `yaml:"fee_type"`
	FeeCode       string `yaml:"fee_code"`
	// PassFields are the keys above whose values a tenant's submit may replace.
	PassFields []string `yaml:"pass_fields"`
	// AccountHash says how a name shorter than its field enters the authenticator.
	AccountHash china.AccountHash `yaml:"account_hash"`
	// CheckServer refuses a server whose authenticator is wrong.
	CheckServer bool `yaml:"check_server"`
	// SendValidity is false for carriers that refuse any Valid_Time.
	SendValidity bool `yaml:"send_validity"`
	// ShortASCII keeps ASCII to 140 bytes a PDU, for gateways that take no more.
	ShortASCII bool             `yaml:"short_ascii"`
	WideCoding china.WideCoding `yaml:"wide_coding"`
}

func defaultOptions() *Options {
	return &Options{FeeUserType: 2, FeeType: "01", FeeCode: "000000", SendValidity: true}
}

// Validate implements protocol.Options.
func (o *Options) Validate() error {
	return cmp.Or(
		china.CheckText("service_id", o.ServiceID, china.ServiceWidth),
		china.CheckText("company_code", o.CompanyCode, accountWidth),
		china.CheckRange("fee_user_type", o.FeeUserType, 3),
		china.CheckText("fee_terminal_id", o.FeeTerminalID, china.NumberWidth),
		china.CheckDigits("fee_type", o.FeeType, 2),
		china.CheckDigits("fee_code", o.FeeCode, 6),
		termKeys.Check(o.PassFields),
	)
}

// Text implements protocol.Options.
func (o *Options) Text() text.Profile {
	profile := o.WideCoding.Profile()
	if !o.ShortASCII {
		profile.NarrowAlone, profile.NarrowPart = 159, 153
	}
	return profile
}

const family = "cmpp"

var termKeys = china.TermKeys{
	"service_id": {protocol.ServiceID}, "company_code": {protocol.CompanyCode}, "fee_user_type": {protocol.PayerKind},
	"fee_terminal_id": {protocol.Payer, protocol.PayerIsPseudonym}, "fee_type": {protocol.FeeType}, "fee_code": {protocol.FeeCode},
}

// Carriage implements protocol.Options.
func (o *Options) Carriage() protocol.Carriage {
	return protocol.Carriage{
		Family: family,
		Fields: termKeys.Append([]protocol.Field{protocol.LinkID, protocol.Reserve, protocol.Level, protocol.PartCount}, o.PassFields),
	}
}

func (o *Options) template() submit {
	return submit{
		Submission: china.Submission{Service: []byte(o.ServiceID), OmitValidity: !o.SendValidity},
		company:    []byte(o.CompanyCode),
		payerKind:  uint8(o.FeeUserType), payer: []byte(o.FeeTerminalID),
		feeType: []byte(o.FeeType), feeCode: []byte(o.FeeCode),
	}
}
