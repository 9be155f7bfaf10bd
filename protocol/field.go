package protocol

// Field is something that Message has no place for, as only some protocols have it.
type Field uint16

// Fields is a list in the form of TLVs, with a Field for each tag.
type Fields string

// The fields. The values are stored. One that is a number or a flag has one octet.
const (
	// SenderNumbering and RecipientNumbering are the TON and NPI of an address that was stated to be local.
	SenderNumbering Field = iota + 1
	RecipientNumbering
	// RoutedAs is the international number by which a local one is routed and priced.
	RoutedAs
	// PartReferences holds, for each part of a long submit, its user_message_reference and its id.
	PartReferences
	// ReplyService, ReplyPriority and ReceivedAt are a reply's, as the carrier wrote them.
	ReplyService
	ReplyPriority
	ReceivedAt

	// MessagingMode and MessageType are bits of SMPP's esm_class, and AckRequest of its
	// registered_delivery, each in its place.
	MessagingMode
	MessageType
	ReplyPath
	AckRequest
	ReplaceIfPresent

	LinkID
	Reserve
	// Level is a priority that Message.Priority cannot give back exactly.
	Level
	// PartCount is a total and a number, on a part that has no concatenation header.
	PartCount
	// ContentType is SGIP's MessageType.
	ContentType
	// SenderIsPseudonym and SenderPseudonym are a reply's.
	SenderIsPseudonym
	SenderPseudonym
	// NetworkType is that of a receipt's network_error_code, when it is not GSM.
	NetworkType
	// RecipientIsPseudonym marks a submit that names its recipient so.
	RecipientIsPseudonym
	// SIMWrite marks binary content of class 2 that came in the Chinese protocols' format for it.
	SIMWrite
)

// Terms are the fields of a submit that bill a phone or name the account at the carrier.
// A tenant's pass only on a link that lists them.
const (
	ServiceID Field = iota + 100
	CompanyCode
	ProductID
	PayerKind
	Payer
	PayerIsPseudonym
	PayerPseudonym
	FeeType
	FeeCode
	FixedFee
	GivenValue
	AgentFlag
	Cause
	SubmitType
	NoticeType
	NoticeResult
)

// submitFields names the fields of a submit that the sender chose and a link may lack.
var submitFields = map[Field]string{
	MessageType: "esm_class", ReplyPath: "reply path", AckRequest: "acknowledgement request",
	ReplaceIfPresent: "replace_if_present_flag", LinkID: "LinkID", Reserve: "Reserve",
	PartCount: "Pk_total", ContentType: "MessageType",
}
