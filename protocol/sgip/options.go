package sgip

import (
	"cmp"
	"math"
	"strings"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/internal/digits"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Options are the settings of an SGIP link.
type Options struct {
	// NodeID is the first word of our sequence numbers, such as 3010012345.
	NodeID int64 `yaml:"node_id"`
	// CompanyCode is sent as CorpId. Default: the last five digits of NodeID.
	CompanyCode string `yaml:"company_code"`
	// ServiceID is the ServiceType of every submit.
	ServiceID string `yaml:"service_id"`
	// ChargeNumber pays. Empty means each recipient, and 21 zeros the SP.
	ChargeNumber string `yaml:"charge_number"`
	FeeType      int    `yaml:"fee_type"`
	FeeValue     string `yaml:"fee_value"`
	GivenValue   string `yaml:"given_value"`
	AgentFlag    int    `yaml:"agent_flag"`
	// SendValidity is false for carriers that refuse any ExpireTime.
	SendValidity bool `yaml:"send_validity"`
	// MTFlag is sent as MorelatetoMTFlag: 2 is a message that no reply caused.
	MTFlag int `yaml:"mt_flag"`
	// PassFields are the keys above whose values a tenant's submit may replace.
	PassFields []string         `yaml:"pass_fields"`
	WideCoding china.WideCoding `yaml:"wide_coding"`
}

func defaultOptions() *Options {
	return &Options{
		ChargeNumber: strings.Repeat("0", china.NumberWidth), FeeType: 1, FeeValue: "0", GivenValue: "0", MTFlag: 2,
		SendValidity: true,
	}
}

// Validate implements protocol.Options.
func (o *Options) Validate() error {
	return cmp.Or(
		china.CheckRange("node_id", o.NodeID, math.MaxUint32),
		china.CheckDigits("company_code", o.CompanyCode, 5),
		china.CheckText("service_id", o.ServiceID, china.ServiceWidth),
		china.CheckDigits("charge_number", o.ChargeNumber, china.NumberWidth),
		china.CheckRange("fee_type", o.FeeType, 4),
		china.CheckDigits("fee_value", o.FeeValue, 6),
		china.CheckDigits("given_value", o.GivenValue, 6),
		china.CheckRange("agent_flag", o.AgentFlag, 1),
		china.CheckRange("mt_flag", o.MTFlag, 3),
		termKeys.Check(o.PassFields),
	)
}

// Text implements protocol.Options.
func (o *Options) Text() text.Profile { return o.WideCoding.Profile() }

const family = "sgip"

var termKeys = china.TermKeys{
	"company_code": {protocol.CompanyCode}, "service_id": {protocol.ServiceID}, "charge_number": {protocol.Payer},
	"fee_type": {protocol.FeeType}, "fee_value": {protocol.FeeCode}, "given_value": {protocol.GivenValue},
	"agent_flag": {protocol.AgentFlag}, "mt_flag": {protocol.Cause},
}

// Carriage implements protocol.Options.
func (o *Options) Carriage() protocol.Carriage {
	return protocol.Carriage{
		Family: family, Fields: termKeys.Append([]protocol.Field{protocol.Reserve, protocol.Level, protocol.ContentType}, o.PassFields),
	}
}

func (o *Options) template() submit {
	company := []byte(o.CompanyCode)
	if len(company) == 0 {
		company = digits.Append(nil, uint64(o.NodeID), 5)
	}
	return submit{
		Submission: china.Submission{Service: []byte(o.ServiceID), OmitValidity: !o.SendValidity},
		payer:      []byte(o.ChargeNumber), company: company,
		feeType: uint8(o.FeeType), feeValue: []byte(o.FeeValue), givenValue: []byte(o.GivenValue),
		agentFlag: uint8(o.AgentFlag), cause: uint8(o.MTFlag),
	}
}
