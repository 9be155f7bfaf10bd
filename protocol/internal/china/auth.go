package china

import (
	"crypto/md5"
	"crypto/subtle"
	"slices"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/digits"
)

// Handshake is the MD5 login of CMPP and SMGP, for either end of a connection.
type Handshake struct {
	// Width is the size of the account field, and Gap the zeros hashed after it.
	Width, Gap int
	// Usual is the hash that most of the protocol's servers want.
	Usual AccountHash

	account, secret, proof []byte
	stamp                  uint32
	twoForms               bool
}

func (h *Handshake) clientProof(secret []byte, padded bool) []byte {
	zeros := h.Gap
	if padded {
		zeros += max(h.Width-len(h.account), 0)
	}
	sum := md5.Sum(digits.Append(slices.Concat(h.account, make([]byte, zeros), secret), uint64(h.stamp), 10))
	return sum[:]
}

// Sign returns the authenticator of a login that we send.
func (h *Handshake) Sign(login *protocol.Credentials, stamp uint32, hash AccountHash) []byte {
	h.account, h.secret, h.stamp = slices.Clone(login.Name), slices.Clone(login.Password), stamp
	h.twoForms = hash == EitherHash && len(h.account) < h.Width
	padded := hash == Padded
	if hash == EitherHash {
		padded = (h.Usual == Padded) != login.OtherForm
	}
	h.proof = h.clientProof(h.secret, padded)
	return h.proof
}

// Refine adds to a dialect's traits what the last login that we sent has settled.
func (h *Handshake) Refine(traits protocol.Traits) protocol.Traits {
	traits.TwoLoginForms = h.twoForms
	return traits
}

// Account is the name in the last login, sent or received.
func (h *Handshake) Account() []byte { return h.account }

// Receive fills p from a login, and keeps what Verify and the response need.
func (h *Handshake) Receive(p *protocol.PDU, account, proof []byte, stamp uint32) {
	h.account, h.proof, h.stamp = slices.Clone(account), slices.Clone(proof), stamp
	p.Login.Name = account
	copy(p.Echo.Token[:], proof)
}

// Verify reports whether the login received was made with password, whichever
// way its sender hashes a short account.
func (h *Handshake) Verify(password string) bool {
	secret := []byte(password)
	return either(h.proof, h.clientProof(secret, true), h.clientProof(secret, false))
}

// ServerProof returns the authenticator of a login response, whose status has
// statusWidth octets. A refusal has none.
func ServerProof(response *protocol.PDU, statusWidth int) []byte {
	if response.Status != 0 {
		return nil
	}
	return serverProof(statusWidth, response.Echo.Token[:], response.Login.Password)
}

// serverProof hashes the status of success, which is zero at any width.
func serverProof(width int, clientProof, secret []byte) []byte {
	sum := md5.Sum(slices.Concat(make([]byte, width), clientProof, secret))
	return sum[:]
}

// CheckServer fails when a response that accepts our login was not made with
// our password. Servers hash the status as one octet or as four.
func (h *Handshake) CheckServer(field string, status uint32, proof []byte) error {
	if status != 0 || either(proof, serverProof(1, h.proof, h.secret), serverProof(4, h.proof, h.secret)) {
		return nil
	}
	return Bad(field, "the server does not know the password")
}

func either(proof, a, b []byte) bool {
	return subtle.ConstantTimeCompare(proof, a)|subtle.ConstantTimeCompare(proof, b) == 1
}
