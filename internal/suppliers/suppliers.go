// Package suppliers lists the kinds of supplier that are not TCP dialects.
package suppliers

import (
	"github.com/shortwire-sms/shortwire/internal/suppliers/aliyun"
	"github.com/shortwire-sms/shortwire/internal/suppliers/apns"
	"github.com/shortwire-sms/shortwire/internal/suppliers/fcm"
	"github.com/shortwire-sms/shortwire/internal/suppliers/generic"
	"github.com/shortwire-sms/shortwire/internal/suppliers/inbox"
	"github.com/shortwire-sms/shortwire/internal/suppliers/smtp"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/internal/suppliers/tencent"
	"github.com/shortwire-sms/shortwire/internal/suppliers/twilio"
	"github.com/shortwire-sms/shortwire/internal/suppliers/wechat"
)

var all = []*supplier.Protocol{
	aliyun.Protocol,
	apns.Protocol,
	fcm.Protocol,
	generic.Protocol,
	inbox.Protocol,
	smtp.Protocol,
	tencent.Protocol,
	twilio.Protocol,
	wechat.Protocol,
}

// ByName returns the protocol with a name, or nil.
func ByName(name string) *supplier.Protocol {
	for _, p := range all {
		if p.Name == name {
			return p
		}
	}
	return nil
}

// Names lists the protocols.
func Names() (names []string) {
	for _, p := range all {
		names = append(names, p.Name)
	}
	return names
}
