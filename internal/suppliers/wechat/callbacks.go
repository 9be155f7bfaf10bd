package wechat

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha1"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/xml"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/reason"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
)

const keySize = 32

func (o *options) key() []byte {
	key, _ := base64.StdEncoding.DecodeString(string(o.AESKey) + "=") // Validate checks the length.
	return key
}

type event struct{ Encrypt, Event, MsgID, Status string }

// ReadCallback takes every event of the account, as it has one server URL, and keeps only the receipts.
func (c *client) ReadCallback(call *supplier.Callback) (news supplier.News, _ supplier.Response, _ error) {
	answer := supplier.Response{ContentType: "text/plain", Body: "success"}
	signed := []string{string(c.options.Token), call.Query.Get("timestamp"), call.Query.Get("nonce")}
	if c.options.Token == "" || !supplier.Same(call.Query.Get("signature"), signature(signed...)) {
		return news, answer, supplier.ErrSignature
	}
	if call.Method == http.MethodGet {
		answer.Body = call.Query.Get("echostr")
		return news, answer, nil
	}
	var e event
	err := xml.Unmarshal(call.Body, &e)
	switch {
	case err != nil:
	case c.options.AESKey != "" && !supplier.Same(call.Query.Get("msg_signature"), signature(append(signed, e.Encrypt)...)):
		err = supplier.ErrSignature
	case c.options.AESKey != "":
		e, err = c.decrypt(e.Encrypt)
	case e.Encrypt != "" && e.Event == "":
		err = errors.New("the account is in safe mode, and the channel has no aes_key")
	}
	if err == nil && e.Event == "TEMPLATESENDJOBFINISH" {
		news.Receipts = []supplier.Receipt{receiptOf(&e)}
	}
	return news, answer, err
}

func receiptOf(e *event) supplier.Receipt {
	receipt := supplier.Receipt{ID: e.MsgID, State: protocol.Undeliverable, Word: e.Status}
	if e.Status == "success" {
		receipt.State = protocol.Delivered
	} else if strings.Contains(e.Status, "block") {
		receipt.Reason = reason.BlockedByCarrier
	}
	return receipt
}

func signature(parts ...string) string {
	sum := sha1.Sum([]byte(strings.Join(slices.Sorted(slices.Values(parts)), "")))
	return hex.EncodeToString(sum[:])
}

var errCipher = errors.New("it cannot be decrypted with the aes_key")

// decrypt reads 16 random bytes, a length, the XML, and the app's id.
func (c *client) decrypt(encrypted string) (e event, _ error) {
	const head = 16 + 4
	key := c.options.key()
	block, err := aes.NewCipher(key)
	data, garbled := base64.StdEncoding.DecodeString(encrypted)
	if err != nil || garbled != nil || len(data) < head || len(data)%aes.BlockSize != 0 {
		return e, errCipher
	}
	cipher.NewCBCDecrypter(block, key[:aes.BlockSize]).CryptBlocks(data, data)
	length, rest := int64(binary.BigEndian.Uint32(data[16:])), data[head:]
	if length > int64(len(rest)) || !bytes.HasPrefix(rest[length:], []byte(c.account.Login)) {
		return e, errCipher
	}
	err = xml.Unmarshal(rest[:length], &e)
	return e, err
}
