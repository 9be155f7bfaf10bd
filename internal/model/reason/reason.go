// Package reason names why a message did not arrive, in the same words for every carrier.
package reason

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Code is a stable name for programs. The values are stored, and are part of the API.
type Code string

// What a carrier has said of the phone or the message.
const (
	NoSuchNumber     Code = "no_such_number"
	NoSuchAddress    Code = "no_such_address"
	NumberSuspended  Code = "number_suspended"
	Absent           Code = "absent"
	Unreachable      Code = "phone_unreachable"
	HandsetFull      Code = "handset_full"
	HandsetError     Code = "handset_error"
	BlockedByCarrier Code = "blocked_by_carrier"
	ContentRefused   Code = "content_refused"
	SenderRefused    Code = "sender_refused"
	TooFrequent      Code = "too_frequent"
	FieldRefused     Code = "field_refused"
	NoCarrierRoute   Code = "no_carrier_route"
	CarrierBusy      Code = "carrier_busy"
	CarrierFault     Code = "carrier_fault"
	CarrierAccount   Code = "carrier_account"
)

// What is known when the carrier's code is in no table.
const (
	CarrierRefused Code = "carrier_refused"
	CarrierExpired Code = "carrier_expired"
	CarrierUnsure  Code = "carrier_unsure"
	Undelivered    Code = "undelivered"
)

// What the gateway has decided.
const (
	NoAnswer          Code = "no_answer"
	NoReceipt         Code = "no_receipt"
	ValidityEnded     Code = "validity_ended"
	TenantCancelled   Code = "tenant_cancelled"
	AddressErased     Code = "address_erased"
	CampaignCancelled Code = "campaign_cancelled"
	Blocked           Code = "blocked"
	OptedOut          Code = "opted_out"
	BelowCost         Code = "below_cost"
	PartsMissing      Code = "parts_missing"
	NotSendable       Code = "not_sendable"
)

// Text is a code's sentence in each language.
type Text struct {
	English string `json:"en"`
	Chinese string `json:"zh"`
}

var texts = map[Code]Text{
	NoSuchNumber:     {"There is no such number.", "号码不存在（空号）。"},
	NoSuchAddress:    {"There is no such mailbox, device or user.", "邮箱、设备或用户不存在。"},
	NumberSuspended:  {"The number is suspended, or has no SMS service.", "号码已停机，或未开通短信功能。"},
	Absent:           {"The phone was off, or out of coverage.", "手机已关机，或不在服务区。"},
	Unreachable:      {"The phone could not be reached: it may be off, suspended or not in use.", "无法接通：可能已关机、停机或为空号。"},
	HandsetFull:      {"The phone has no room for more messages.", "手机的短信存储空间已满。"},
	HandsetError:     {"The phone could not take the message.", "手机无法接收这条短信。"},
	BlockedByCarrier: {"The carrier blocks messages to this number.", "号码在运营商的黑名单中。"},
	ContentRefused:   {"The carrier refused the content.", "内容被运营商拦截。"},
	SenderRefused:    {"The carrier refused the sender.", "发送号码被运营商拒绝。"},
	TooFrequent:      {"The carrier allows no more messages to this number for now.", "超过运营商对该号码的发送频次限制。"},
	FieldRefused:     {"The carrier refused the message's length, coding, times or another field.", "消息的长度、编码、时间或其他字段被运营商拒绝。"},
	NoCarrierRoute:   {"The carrier has no route to this number, which may have moved to another network.", "运营商没有到该号码的路由，号码可能已携号转网。"},
	CarrierBusy:      {"The carrier stayed too busy to take it.", "运营商持续繁忙，未能接收。"},
	CarrierFault:     {"The carrier's network had a fault.", "运营商网络故障。"},
	CarrierAccount:   {"The gateway's account at the carrier could not send it.", "网关在运营商的账号无法发送这条消息。"},

	CarrierRefused: {"The carrier refused it.", "运营商拒绝了这条消息。"},
	CarrierExpired: {"The carrier could not deliver it before its validity ran out.", "运营商未能在有效期内送达。"},
	CarrierUnsure:  {"The carrier does not know whether it arrived.", "运营商无法确定是否已送达。"},
	Undelivered:    {"The carrier reported that it was not delivered.", "运营商报告未送达。"},

	NoAnswer:          {"It may have left, but the carrier never confirmed that.", "消息可能已发出，但运营商始终未确认。"},
	NoReceipt:         {"No receipt came in time.", "未按时收到状态报告。"},
	ValidityEnded:     {"Its validity ran out before it could be sent.", "发出之前有效期已过。"},
	AddressErased:     {"Its address was erased before it had left.", "发出之前，其地址已被抹除。"},
	TenantCancelled:   {"The tenant cancelled it.", "租户已取消。"},
	CampaignCancelled: {"Its campaign was cancelled.", "所属群发任务已取消。"},
	Blocked:           {"The number is on a block list.", "号码在黑名单中。"},
	OptedOut:          {"The number has opted out.", "号码已退订。"},
	BelowCost:         {"Its price does not cover sending to this number.", "价格不足以覆盖发往该号码的成本。"},
	PartsMissing:      {"Not all its parts arrived at the gateway.", "长短信的分段未全部到达网关。"},
	NotSendable:       {"The gateway could not send it.", "网关无法发送这条消息。"},
}

// Codes lists every code, sorted.
func Codes() []Code { return slices.Sorted(maps.Keys(texts)) }

// Text is empty for what is not a code.
func (c Code) Text() Text { return texts[c] }

// UnmarshalText refuses a name that is not a code.
func (c *Code) UnmarshalText(name []byte) error {
	if *c = Code(name); c.Text() == (Text{}) {
		return fmt.Errorf("%q is not a reason; use one of %s", name, strings.ReplaceAll(strings.Trim(fmt.Sprint(Codes()), "[]"), " ", ", "))
	}
	return nil
}
