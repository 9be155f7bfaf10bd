package api

import (
	"encoding/hex"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/protocol/wap"
)

const contentFields = "text, data, template, wap_push and mms_notification"

func fillContent(d *view.Draft, content *text.Content) *message.Refusal {
	given := 0
	for _, has := range [...]bool{d.Text != "", d.Data != "", d.Template != "", d.WAPPush != nil, d.MMSNotification != nil} {
		if has {
			given++
		}
	}
	switch {
	case given > 1:
		return malformed("text", "give only one of "+contentFields)
	case d.Variables != nil && d.Template == "":
		return malformed("variables", "they need a template")
	case given == 0 && (d.HTML == "" || d.Medium == nil || *d.Medium != medium.Email):
		return malformed("text", "give one of "+contentFields+"; a text may not be empty")
	case d.WAPPush != nil || d.MMSNotification != nil:
		return fillPush(d, content)
	case d.Data != "":
		data, err := hex.DecodeString(d.Data)
		if err != nil {
			return malformed("data", "it must be pairs of hexadecimal digits")
		}
		content.Body, content.Binary = string(data), true
	default:
		content.Body = d.Text
	}
	if d.Flash {
		content.Marks.Class = text.Flash
	}
	return fillHeader(content, d.UDH)
}

func fillPush(d *view.Draft, content *text.Content) *message.Refusal {
	var fault *wap.FieldError
	field := "wap_push"
	if d.WAPPush != nil {
		*content, fault = d.WAPPush.Content()
	} else {
		field = "mms_notification"
		*content, fault = d.MMSNotification.Content(d.From)
	}
	switch {
	case fault != nil:
		return malformed(field+"."+fault.Field, fault.Err.Error())
	case d.UDH != "" || d.Flash:
		return malformed(field, "it takes neither udh nor flash")
	}
	return nil
}

func extrasOf(given []view.TLV, names protocol.TLVNames) (*protocol.Extras, *message.Refusal) {
	tlvs := make([]protocol.TLV, len(given))
	for i := range given {
		var err error
		if tlvs[i], err = given[i].Parse(names); err != nil {
			return nil, message.Refuse(protocol.Malformed, "bad_tlv", "tlvs", "%v", err)
		}
	}
	return protocol.ExtrasOf(tlvs...), nil
}

func fillHeader(content *text.Content, udh string) *message.Refusal {
	if udh == "" {
		return nil
	}
	header, err := hex.DecodeString(udh)
	segment := text.Segment{Coding: text.Binary, Body: header}
	if err == nil {
		_, err = segment.CutUDH(nil)
	}
	if err != nil || len(segment.Body) > 0 {
		return malformed("udh", "it must be a user data header in hexadecimal, beginning with its length")
	}
	if segment.Concat.Total > 0 {
		return malformed("udh", "send a long message whole, with no concatenation element; the gateway splits it")
	}
	content.Header = string(segment.Header)
	return nil
}
