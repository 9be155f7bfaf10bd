package compat

import (
	"bytes"
	"encoding/hex"
	"encoding/xml"
	"mime"
	"strings"

	"github.com/valyala/fasthttp"
	"golang.org/x/net/html/charset"
)

// kannelField indexes a kannelForm.
type kannelField uint8

const (
	kUsername kannelField = iota
	kPassword
	kTo
	kFrom
	kText
	kCharset
	kUDH
	kAccount
	kBInfo
	kDLRURL
	kSMSC
	kMetaData
	// The numbers follow, in the order in which Kannel checks them.
	kDLRMask
	kMClass
	kPID
	kRPI
	kAltDCS
	kMWI
	kCoding
	kCompress
	kValidity
	kDeferred
	kPriority
	kannelFieldCount
)

// kannelFields gives each field's parameter and its other name; its title, in
// errors and after X-Kannel-; and a number's highest value.
var kannelFields = [kannelFieldCount]struct {
	name, alias, title string
	highest            int
}{
	kUsername: {name: "username", alias: "user", title: "Username"},
	kPassword: {name: "password", alias: "pass", title: "Password"},
	kTo:       {name: "to", title: "To"},
	kFrom:     {name: "from", title: "From"},
	kText:     {name: "text"},
	kCharset:  {name: "charset"},
	kUDH:      {name: "udh", title: "UDH"},
	kAccount:  {name: "account", title: "Account"},
	kBInfo:    {name: "binfo", title: "BInfo"},
	kDLRURL:   {name: "dlr-url", alias: "dlrurl", title: "DLR-URL"},
	kSMSC:     {name: "smsc", title: "SMSC"},
	kMetaData: {name: "meta-data", title: "Meta-Data"},
	kDLRMask:  {name: "dlr-mask", alias: "dlrmask", title: "DLR-Mask", highest: 66},
	kMClass:   {name: "mclass", title: "MClass", highest: 3},
	kPID:      {name: "pid", title: "PID", highest: 255},
	kRPI:      {name: "rpi", title: "RPI", highest: 2},
	kAltDCS:   {name: "alt-dcs", title: "Alt-DCS", highest: 1},
	kMWI:      {name: "mwi", title: "MWI", highest: 7},
	kCoding:   {name: "coding", title: "Coding", highest: 2},
	kCompress: {name: "compress", title: "Compress", highest: 1},
	kValidity: {name: "validity", title: "Validity", highest: maxMinutes},
	kDeferred: {name: "deferred", title: "Deferred", highest: maxMinutes},
	kPriority: {name: "priority", title: "Priority", highest: 3},
}

// kannelForm is a request's fields, however they came. They point into the request.
type kannelForm [kannelFieldCount][]byte

// absent is the value of a number that was not given.
const absent = -1

func (f *kannelForm) number(field kannelField) int {
	unsigned, negative := bytes.CutPrefix(bytes.TrimSpace(f[field]), []byte("-"))
	switch n, digits := leadingNumber(unsigned); {
	case digits == 0:
		return absent
	case negative:
		return -n
	default:
		return n
	}
}

func (f *kannelForm) readQuery(args *fasthttp.Args) {
	for i := range kannelFields {
		field := &kannelFields[i]
		if f[i] = args.Peek(field.name); len(f[i]) == 0 && field.alias != "" && !args.Has(field.name) {
			f[i] = args.Peek(field.alias)
		}
	}
}

// readPost returns a reply if the request is refused before authentication.
func (f *kannelForm) readPost(request *fasthttp.Request) *reply {
	mediaType, parameters, _ := mime.ParseMediaType(string(request.Header.ContentType()))
	switch mediaType {
	case "text/plain":
		f.readHeaders(request, "0")
		f[kCharset] = []byte(parameters["charset"])
	case "application/octet-stream":
		f.readHeaders(request, "1")
	case "text/xml":
		return f.readXML(request.Body())
	case "text/html", "text/vnd.wap.wml":
		return &reply{fasthttp.StatusUnsupportedMediaType, "Unsupported content-type, rejected"}
	default:
		return &reply{fasthttp.StatusBadRequest, "Invalid content-type"}
	}
	return nil
}

func (f *kannelForm) readHeaders(request *fasthttp.Request, defaultCoding string) {
	for i := range kannelFields {
		f[i] = request.Header.Peek("X-Kannel-" + kannelFields[i].title)
	}
	f[kText], f[kUDH] = request.Body(), hexOrEscaped(f[kUDH])
	if f.number(kCoding) == absent {
		f[kCoding] = []byte(defaultCoding)
	}
}

func hexOrEscaped(s []byte) []byte {
	if decoded, err := hex.AppendDecode(nil, s); err == nil {
		return decoded
	}
	return fasthttp.AppendUnquotedArg(nil, s)
}

// kannelSubmit is the submit element of a posted document.
type kannelSubmit struct {
	Username []byte   `xml:"from>username"`
	User     []byte   `xml:"from>user"`
	Password []byte   `xml:"from>password"`
	Pass     []byte   `xml:"from>pass"`
	Account  []byte   `xml:"from>account"`
	BInfo    []byte   `xml:"from>binfo"`
	To       []string `xml:"da>number"`
	From     []byte   `xml:"oa>number"`
	Data     struct {
		Type string `xml:"type,attr"`
		Text []byte `xml:",chardata"`
	} `xml:"ud"`
	UDH      []byte `xml:"udh"`
	SMSC     []byte `xml:"smsc"`
	Link     []byte `xml:"to"`
	MetaData []byte `xml:"meta-data"`
	Coding   []byte `xml:"dcs>coding"`
	MClass   []byte `xml:"dcs>mclass"`
	MWI      []byte `xml:"dcs>mwi"`
	Compress []byte `xml:"dcs>compress"`
	AltDCS   []byte `xml:"dcs>alt-dcs"`
	PID      []byte `xml:"pid"`
	RPI      []byte `xml:"rpi"`
	Priority []byte `xml:"priority"`
	Validity []byte `xml:"vp>delay"`
	Deferred []byte `xml:"timing>delay"`
	DLRMask  []byte `xml:"statusrequest>dlr-mask"`
	DLRURL   []byte `xml:"statusrequest>dlr-url"`
}

func (f *kannelForm) readXML(body []byte) *reply {
	var document struct {
		XMLName xml.Name       `xml:"message"`
		Submits []kannelSubmit `xml:"submit"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.CharsetReader = charset.NewReaderLabel
	if err := decoder.Decode(&document); err != nil || len(document.Submits) != 1 {
		return rejected("XML must be a message with one submit")
	}
	s := &document.Submits[0]
	*f = kannelForm{
		kUsername: either(s.Username, s.User), kPassword: either(s.Password, s.Pass), kAccount: s.Account, kBInfo: s.BInfo,
		kTo: []byte(strings.Join(s.To, " ")), kFrom: s.From, kText: fasthttp.AppendUnquotedArg(nil, s.Data.Text),
		kUDH: hexOrEscaped(s.UDH), kCoding: s.Coding, kMClass: s.MClass, kMWI: s.MWI, kCompress: s.Compress,
		kAltDCS: s.AltDCS, kPID: s.PID, kRPI: s.RPI, kPriority: s.Priority, kValidity: s.Validity,
		kDeferred: s.Deferred, kDLRMask: s.DLRMask, kDLRURL: s.DLRURL, kSMSC: either(s.SMSC, s.Link), kMetaData: s.MetaData,
	}
	if s.Data.Type == "binary" {
		var err error
		if f[kText], err = hex.AppendDecode(nil, bytes.TrimSpace(s.Data.Text)); err != nil {
			return badBody
		}
	}
	return nil
}

func either(first, second []byte) []byte {
	if len(first) > 0 {
		return first
	}
	return second
}
