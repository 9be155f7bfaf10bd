package config

import "github.com/shortwire-sms/shortwire/internal/model"

// These have moved to the package model.
type (
	API              = model.API
	Account          = model.Account
	Admin            = model.Admin
	AdminToken       = model.AdminToken
	Backoff          = model.Backoff
	BillOn           = model.BillOn
	Billing          = model.Billing
	Breaker          = model.Breaker
	Channel          = model.Channel
	Class            = model.Class
	ClassPolicy      = model.ClassPolicy
	Classes          = model.Classes
	ClientTLS        = model.ClientTLS
	Clock            = model.Clock
	Cluster          = model.Cluster
	Compliance       = model.Compliance
	Config           = model.Config
	DialBackListener = model.DialBackListener
	DialBackTarget   = model.DialBackTarget
	Fault            = model.Fault
	Faults           = model.Faults
	Frequency        = model.Frequency
	Gate             = model.Gate
	IDBase           = model.IDBase
	Identities       = model.Identities
	InDoubt          = model.InDoubt
	Keepalive        = model.Keepalive
	Lease            = model.Lease
	Link             = model.Link
	Listener         = model.Listener
	Log              = model.Log
	Match            = model.Match
	MessageIDs       = model.MessageIDs
	Messages         = model.Messages
	Money            = model.Money
	Names            = model.Names
	Network          = model.Network
	Node             = model.Node
	NumberFormat     = model.NumberFormat
	Numbers          = model.Numbers
	Overload         = model.Overload
	Price            = model.Price
	PriceList        = model.PriceList
	Query            = model.Query
	QuietHours       = model.QuietHours
	ReceiptStyle     = model.ReceiptStyle
	Role             = model.Role
	Route            = model.Route
	Secret           = model.Secret
	ServerTLS        = model.ServerTLS
	Session          = model.Session
	Share            = model.Share
	Size             = model.Size
	Store            = model.Store
	Strategy         = model.Strategy
	Tenant           = model.Tenant
	Webhook          = model.Webhook
	WebhookFormat    = model.WebhookFormat
	Webhooks         = model.Webhooks
	Zone             = model.Zone
)

// These have moved to the package model.
const (
	TextID           = model.TextID
	HexID            = model.HexID
	DecimalID        = model.DecimalID
	ReceiptsUnstated = model.ReceiptsUnstated
	EachPart         = model.EachPart
	OneForAll        = model.OneForAll
	NoReceipts       = model.NoReceipts
	International    = model.International
	Digits           = model.Digits
	National         = model.National
	DoubleZero       = model.DoubleZero
	StandardWebhook  = model.StandardWebhook
	KannelWebhook    = model.KannelWebhook
	JasminWebhook    = model.JasminWebhook
	OnSubmit         = model.OnSubmit
	OnDelivery       = model.OnDelivery
	Weighted         = model.Weighted
	Cheapest         = model.Cheapest
	Quality          = model.Quality
	OTP              = model.OTP
	Transactional    = model.Transactional
	Marketing        = model.Marketing
	ClassCount       = model.ClassCount
	Resend           = model.Resend
	EndUnknown       = model.EndUnknown
	Viewer           = model.Viewer
	Support          = model.Support
	Operator         = model.Operator
)

// These have moved to the package model.
var (
	ParseClass       = model.ParseClass
	ParseMoney       = model.ParseMoney
	AccountPath      = model.AccountPath
	SplitAccountPath = model.SplitAccountPath
)
