package generic

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/ianaindex"
)

const (
	otherStatus = "*"
	binaryText  = "binary"
	repliesPath = "/replies"
)

var states = map[string]protocol.State{
	"pending": protocol.Enroute, "delivered": protocol.Delivered, "read": protocol.Delivered, "failed": protocol.Undeliverable,
	"expired": protocol.Expired, "rejected": protocol.Rejected, "unknown": protocol.Unknown,
}

type receiptReader struct {
	list
	id, status, code place
	states           map[string]string
}

func (o *receiptOptions) compile(placeOf func(string) place) (receiptReader, error) {
	r := receiptReader{o.ListOptions.compile(placeOf), placeOf(o.ID), placeOf(o.Status), placeOf(o.Error), o.States}
	if given := o.ID != ""; given != (o.Status != "") || given != (len(o.States) > 0) {
		return r, errors.New("id, status and states go together; give all three")
	}
	for _, state := range o.States {
		if _, known := states[state]; !known {
			return r, fmt.Errorf("%q is not a state; use one of %s", state, strings.Join(slices.Sorted(maps.Keys(states)), ", "))
		}
	}
	return r, nil
}

// read fails when there are records and none is a receipt, so that a wrong description does not lose them in silence.
func (r *receiptReader) read(d *document) (all []supplier.Receipt, _ error) {
	records := r.records(d)
	for _, record := range records {
		status := r.status.word(record)
		state := cmp.Or(r.states[status], r.states[otherStatus])
		if id := r.id.word(record); id != "" && status != "" {
			all = append(all, supplier.Receipt{ID: id, State: states[state], Read: state == "read", Optional: state == "read", Word: status, Error: r.code.word(record)})
		}
	}
	if len(all) == 0 && len(records) > 0 {
		return nil, errors.New("it has no id and status where the channel's options look for them")
	}
	return all, nil
}

type replyReader struct {
	list
	id, from, to, text, charset, ref, part, parts place
	charsets                                      map[string]string
}

func (o *replyOptions) compile(at func(string) place) (replyReader, error) {
	r := replyReader{o.ListOptions.compile(at), at(o.ID), at(o.From), at(o.To), at(o.Text), at(o.Charset), at(o.Ref), at(o.Part), at(o.Parts), o.Charsets}
	if (o.From == "") != (o.Text == "") {
		return r, errors.New("from and text go together; give both")
	}
	return r, nil
}

func (r *replyReader) read(d *document) (all []supplier.Reply, _ error) {
	for _, record := range r.records(d) {
		reply := supplier.Reply{ID: r.id.word(record), From: r.from.word(record), To: r.to.word(record), Text: r.text.exact(record)}
		if reply.From == "" {
			return nil, errors.New("it has no sender where the channel's options look for one")
		}
		r.decode(&reply, r.charset.exact(record))
		number := func(p place) int { n, _ := strconv.Atoi(p.word(record)); return n }
		if index, total := number(r.part), number(r.parts); 0 < index && index <= total && total <= math.MaxUint8 {
			reply.Ref, reply.Index, reply.Total = uint16(crc32.ChecksumIEEE([]byte(r.ref.word(record)))), uint8(index), uint8(total)
		}
		all = append(all, reply)
	}
	return all, nil
}

// decode keeps as bytes a text whose charset it does not know.
func (r *replyReader) decode(reply *supplier.Reply, named string) {
	charset, _ := ianaindex.IANA.Encoding(cmp.Or(r.charsets[named], named, "UTF-8"))
	if reply.Binary = charset == nil; charset != nil {
		reply.Text, _ = charset.NewDecoder().String(reply.Text) // A decoder replaces what it cannot read.
	}
}

func (c *client) ReadCallback(call *supplier.Callback) (news supplier.News, _ supplier.Response, err error) {
	d := c.document(call.Body, call.Header)
	if d.fields = call.Query; strings.Contains(call.Header("Content-Type"), "x-www-form-urlencoded") {
		d.fields, _ = url.ParseQuery(d.body) // What can be read is judged.
		maps.Copy(d.fields, call.Query)
	}
	switch {
	case c.given != nil && !c.isSigned(d):
		return news, supplier.Response{}, supplier.ErrSignature
	case call.Path == repliesPath:
		news.Replies, err = c.replies.read(d)
		return news, c.replies.answer, err
	}
	news.Receipts, err = c.receipts.read(d)
	return news, c.receipts.answer, err
}

func (c *client) isSigned(d *document) bool {
	v := c.values(c.account, new(supplier.Message))
	v.Body, v.Fields = d.body, map[string]string{}
	if whole := gjson.Parse(d.body); whole.IsObject() {
		for name, value := range whole.Map() {
			v.Fields[name] = value.String()
		}
	}
	for name := range d.fields {
		v.Fields[name] = d.fields.Get(name)
	}
	wanted, err := c.wanted.render(v)
	return err == nil && wanted != "" && supplier.Same(strings.ToLower(c.given.word(d)), strings.ToLower(wanted))
}
