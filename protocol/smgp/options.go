package smgp

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// maxTLVBytes leaves a frame room for 100 recipients and the longest content.
const maxTLVBytes = 1024

// Options are the settings of an SMGP link.
type Options struct {
	// ServiceID labels every message.
	ServiceID string `yaml:"service_id"`
	// CompanyCode and ProductID are sent as the TLVs MsgSrc and MServiceID.
	CompanyCode string `yaml:"company_code"`
	ProductID   string `yaml:"product_id"`
	// FeeUserType says who pays: 0 recipient, 1 sender, 2 SP, 3 ChargeNumber.
	FeeUserType  int    `yaml:"fee_user_type"`
	ChargeNumber string `yaml:"charge_number"`
	FeeType      string `yaml:"fee_type"`
	FeeCode      string `yaml:"fee_code"`
	FixedFee     string `yaml:"fixed_fee"`
	// SendValidity is false for carriers that refuse any ValidTime.
	SendValidity bool `yaml:"send_validity"`
	// TLVs are added to every submit.
	TLVs     []TLV               `yaml:"tlvs"`
	PassTLVs protocol.TLVChoices `yaml:"pass_tlvs"`
	// PassFields are the terms that a tenant's submit may set, mostly by the keys above.
	PassFields []string `yaml:"pass_fields"`
	// AccountHash says how a name shorter than its field enters the authenticator.
	AccountHash china.AccountHash `yaml:"account_hash"`
	// CheckServer refuses a server whose authenticator is wrong.
	CheckServer bool             `yaml:"check_server"`
	WideCoding  china.WideCoding `yaml:"wide_coding"`
}

// TLV is a vendor's parameter. Its value is given as Text or as Hex.
type TLV struct {
	Tag  int    `yaml:"tag"`
	Text string `yaml:"text"`
	Hex  string `yaml:"hex"`
}

func defaultOptions() *Options {
	return &Options{FeeType: "00", FeeCode: "000000", FixedFee: "000000", SendValidity: true}
}

// Validate implements protocol.Options.
func (o *Options) Validate() error {
	_, err := o.appendVendorTLVs(nil)
	return cmp.Or(
		china.CheckText("service_id", o.ServiceID, china.ServiceWidth),
		china.CheckText("company_code", o.CompanyCode, msgSrcWidth),
		china.CheckText("product_id", o.ProductID, mServiceIDWidth),
		china.CheckRange("fee_user_type", o.FeeUserType, 3),
		china.CheckDigits("charge_number", o.ChargeNumber, china.NumberWidth),
		china.CheckDigits("fee_type", o.FeeType, 2),
		china.CheckDigits("fee_code", o.FeeCode, 6),
		china.CheckDigits("fixed_fee", o.FixedFee, 6),
		termKeys.Check(o.PassFields),
		err,
	)
}

func (o *Options) appendVendorTLVs(dst []byte) ([]byte, error) {
	start := len(dst)
	for i, tlv := range o.TLVs {
		value, err := hex.AppendDecode([]byte(tlv.Text), []byte(tlv.Hex))
		switch {
		case tlv.Tag < 1 || tlv.Tag > math.MaxUint16:
			return dst, fmt.Errorf("tlvs[%d].tag: %d must be from 1 to 65535", i, tlv.Tag)
		case tlv.Tag == tagPID || tlv.Tag == tagUDHI || tlv.Tag == tagPkTotal || tlv.Tag == tagPkNumber:
			return dst, fmt.Errorf("tlvs[%d].tag: %d is set from each message", i, tlv.Tag)
		case tlv.Text != "" && tlv.Hex != "":
			return dst, fmt.Errorf("tlvs[%d]: give text or hex, not both", i)
		case err != nil:
			return dst, fmt.Errorf("tlvs[%d].hex: %q must be pairs of hexadecimal digits", i, tlv.Hex)
		}
		if dst = protocol.AppendTLV(dst, uint16(tlv.Tag), value); len(dst)-start > maxTLVBytes {
			return dst, fmt.Errorf("tlvs: together they must fit %d bytes", maxTLVBytes)
		}
	}
	return dst, nil
}

// Text implements protocol.Options.
func (o *Options) Text() text.Profile { return o.WideCoding.Profile() }

const family = "smgp"

var termKeys = china.TermKeys{
	"msg_type": {protocol.SubmitType}, "service_id": {protocol.ServiceID}, "company_code": {protocol.CompanyCode},
	"product_id": {protocol.ProductID}, "fee_user_type": {protocol.PayerKind},
	"charge_number": {protocol.Payer, protocol.PayerIsPseudonym, protocol.PayerPseudonym},
	"fee_type":      {protocol.FeeType}, "fee_code": {protocol.FeeCode}, "fixed_fee": {protocol.FixedFee},
	"subscription": {protocol.NoticeType, protocol.NoticeResult},
}

// Carriage implements protocol.Options.
func (o *Options) Carriage() protocol.Carriage {
	own, _ := o.appendVendorTLVs(nil) // Validate has reported any error.
	return protocol.Carriage{
		Family: family, HasTLVs: true, Own: protocol.TLVs(own), Pass: o.PassTLVs,
		Fields: termKeys.Append([]protocol.Field{protocol.LinkID, protocol.Reserve, protocol.PartCount, protocol.ReceivedAt}, o.PassFields),
	}
}

func (o *Options) template() submit {
	b := submit{
		Submission: china.Submission{Service: []byte(o.ServiceID), OmitValidity: !o.SendValidity},
		msgType:    towardsHandset, payer: []byte(o.ChargeNumber),
		feeType: []byte(o.FeeType), feeCode: []byte(o.FeeCode), fixedFee: []byte(o.FixedFee),
	}
	b.standard[tagChargeUserType] = []byte{uint8(o.FeeUserType)}
	b.standard[tagMsgSrc], b.standard[tagMServiceID] = []byte(o.CompanyCode), []byte(o.ProductID)
	return b
}
