package admission

import "github.com/shortwire-sms/shortwire/internal/model/phone"

func (r rules) Operator(number string) phone.Operator { return r.catalog.Operator(number) }
