package model

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// enum gives the values of E, from 0, the names that people write.
type enum[E ~uint8] struct {
	what  string
	names []string
}

func (e enum[E]) name(value E) string {
	if int(value) >= len(e.names) {
		return strconv.Itoa(int(value))
	}
	return e.names[value]
}

func (e enum[E]) set(value *E, name string) error {
	i := slices.Index(e.names, name)
	if i < 0 {
		// An empty name stands for a key that was left out.
		return fmt.Errorf("%q is not %s; use one of %s", name, e.what, strings.TrimPrefix(strings.Join(e.names, ", "), ", "))
	}
	*value = E(i)
	return nil
}

var (
	classNames         = enum[Class]{"a class", []string{"otp", "transactional", "marketing"}}
	roleNames          = enum[Role]{"a role", []string{"viewer", "support", "operator"}}
	inDoubtNames       = enum[InDoubt]{"a policy for parts in doubt", []string{"resend", "unknown"}}
	strategyNames      = enum[Strategy]{"a strategy", []string{"weighted", "cheapest", "quality"}}
	webhookMethodNames = enum[WebhookMethod]{"a method", []string{"post", "get"}}
	webhookFormatNames = enum[WebhookFormat]{"a webhook format", []string{"standard", "kannel", "jasmin"}}
	milestoneNames     = enum[Milestone]{"something to wait for", []string{"delivered", "accepted", "read"}}
	planStrategyNames  = enum[PlanStrategy]{"a plan's strategy", []string{"listed", "cheapest"}}
	chargeRuleNames    = enum[ChargeRule]{"a way to charge", []string{"each_medium", "each_step", "once"}}
	billOnNames        = enum[BillOn]{"a moment to bill on", []string{"submit", "delivery"}}
	idBaseNames        = enum[IDBase]{"a way to write ids", []string{"text", "hex", "decimal"}}
	receiptStyleNames  = enum[ReceiptStyle]{"a style of receipts", []string{"", "each", "one", "none"}}
	numberFormatNames  = enum[NumberFormat]{"a number format", []string{"international", "digits", "national", "00", "written"}}
)

// ParseClass returns the class with a name.
func ParseClass(name string) (Class, error) {
	var class Class
	err := classNames.set(&class, name)
	return class, err
}

func (c Class) String() string { return classNames.name(c) }

// MarshalText writes the name.
func (c Class) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads a name.
func (c *Class) UnmarshalText(name []byte) error { return classNames.set(c, string(name)) }

func (r Role) String() string { return roleNames.name(r) }

// MarshalText writes the name.
func (r Role) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads a name.
func (r *Role) UnmarshalText(name []byte) error { return roleNames.set(r, string(name)) }

func (i InDoubt) String() string { return inDoubtNames.name(i) }

// MarshalText writes the name.
func (i InDoubt) MarshalText() ([]byte, error) { return []byte(i.String()), nil }

// UnmarshalText reads a name.
func (i *InDoubt) UnmarshalText(name []byte) error { return inDoubtNames.set(i, string(name)) }

func (s Strategy) String() string { return strategyNames.name(s) }

// MarshalText writes the name.
func (s Strategy) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a name.
func (s *Strategy) UnmarshalText(name []byte) error { return strategyNames.set(s, string(name)) }

// MarshalText writes the name.
func (w WebhookMethod) MarshalText() ([]byte, error) { return []byte(webhookMethodNames.name(w)), nil }

// UnmarshalText reads a name.
func (w *WebhookMethod) UnmarshalText(name []byte) error {
	return webhookMethodNames.set(w, string(name))
}

func (w WebhookFormat) String() string { return webhookFormatNames.name(w) }

// MarshalText writes the name.
func (w WebhookFormat) MarshalText() ([]byte, error) { return []byte(w.String()), nil }

// UnmarshalText reads a name.
func (w *WebhookFormat) UnmarshalText(name []byte) error {
	return webhookFormatNames.set(w, string(name))
}

func (b BillOn) String() string { return billOnNames.name(b) }

// MarshalText writes the name.
func (b BillOn) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalText reads a name.
func (b *BillOn) UnmarshalText(name []byte) error { return billOnNames.set(b, string(name)) }

func (i IDBase) String() string { return idBaseNames.name(i) }

// MarshalText writes the name.
func (i IDBase) MarshalText() ([]byte, error) { return []byte(i.String()), nil }

// UnmarshalText reads a name.
func (i *IDBase) UnmarshalText(name []byte) error { return idBaseNames.set(i, string(name)) }

func (r ReceiptStyle) String() string { return receiptStyleNames.name(r) }

// MarshalText writes the name.
func (r ReceiptStyle) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads a name.
func (r *ReceiptStyle) UnmarshalText(name []byte) error {
	return receiptStyleNames.set(r, string(name))
}

func (n NumberFormat) String() string { return numberFormatNames.name(n) }

// MarshalText writes the name.
func (n NumberFormat) MarshalText() ([]byte, error) { return []byte(n.String()), nil }

// UnmarshalText reads a name.
func (n *NumberFormat) UnmarshalText(name []byte) error {
	return numberFormatNames.set(n, string(name))
}

func (m Milestone) String() string { return milestoneNames.name(m) }

// MarshalText writes the name.
func (m Milestone) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads a name.
func (m *Milestone) UnmarshalText(name []byte) error { return milestoneNames.set(m, string(name)) }

func (s PlanStrategy) String() string { return planStrategyNames.name(s) }

// MarshalText writes the name.
func (s PlanStrategy) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a name.
func (s *PlanStrategy) UnmarshalText(name []byte) error {
	return planStrategyNames.set(s, string(name))
}

func (c ChargeRule) String() string { return chargeRuleNames.name(c) }

// MarshalText writes the name.
func (c ChargeRule) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads a name.
func (c *ChargeRule) UnmarshalText(name []byte) error { return chargeRuleNames.set(c, string(name)) }
