package actors

import (
	"context"
	"errors"
	"fmt"
	"net"
	"reflect"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/actors/socket"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/internal/transport"
	"github.com/shortwire-sms/shortwire/protocol"
)

// TrialResult is how a trial of a login ended.
type TrialResult string

// The results. The first three are good.
const (
	LoggedIn     TrialResult = "logged_in"
	AlreadyBound TrialResult = "already_bound"
	Reachable    TrialResult = "reachable"
	Refused      TrialResult = "refused"
	Unreachable  TrialResult = "unreachable"
	NotTried     TrialResult = "not_tried"
)

// Trial is the outcome of trying one account's login.
type Trial struct {
	Account string      `json:"account"`
	OK      bool        `json:"ok"`
	Result  TrialResult `json:"result"`
	Detail  string      `json:"detail,omitzero"`
}

const (
	// longestTrial bounds a login_timeout that a draft may set to hours.
	longestTrial = 15 * time.Second
	trialLogout  = time.Second
)

// TryLogin logs in with an account's settings, which need not be in force, and out again. It opens
// no connection for a login that is bound, here or on another node as boundElsewhere tells by account id.
func (g *Gateway) TryLogin(ctx context.Context, c *model.Channel, a *model.Account, boundElsewhere func(id string) bool) Trial {
	with := carrierSettings(c, a)
	ctx, cancel := context.WithTimeout(ctx, min(with.session.LoginTimeout, longestTrial))
	defer cancel()
	result, err := LoggedIn, error(nil)
	switch live := g.boundLike(with, boundElsewhere); {
	case with.supply != nil:
		result, err = Reachable, g.trySupplier(ctx, with.supply)
	case slices.ContainsFunc(live, with.sameDial):
		result = AlreadyBound
	case len(live) > 0:
		return Trial{Account: a.Name, Result: NotTried, Detail: fmt.Sprintf("%s is bound there with this login, and a second connection could displace it",
			model.AccountPath(live[0].labels.channel, live[0].labels.account))}
	default:
		err = g.tryDialect(ctx, with)
	}
	if err == nil {
		return Trial{Account: a.Name, OK: true, Result: result}
	}
	if _, refused := errors.AsType[*loginRefusal](err); refused || errors.Is(err, supplier.ErrCredentials) {
		return Trial{Account: a.Name, Result: Refused, Detail: err.Error()}
	}
	if ctx.Err() != nil {
		err = errors.New("no answer came in time")
	}
	return Trial{Account: a.Name, Result: Unreachable, Detail: err.Error()}
}

// boundLike returns the settings of the bound accounts that have the same login at one of the same addresses.
func (g *Gateway) boundLike(with *settings, boundElsewhere func(id string) bool) (live []*settings) {
	for _, channel := range g.root.record.Children() {
		for _, record := range channel.Children() {
			a := record.Subject().(*account)
			s := a.settings.Load()
			if a.key.isCarrier() && s.supply == nil && s.dial.login == with.dial.login && (a.up.Load() > 0 || boundElsewhere(a.key.id)) &&
				slices.ContainsFunc(s.dial.target.Addresses, func(address string) bool { return slices.Contains(with.dial.target.Addresses, address) }) {
				live = append(live, s)
			}
		}
	}
	return live
}

// SameDestination reports whether two accounts give their secrets to the same peers, in the same way.
func SameDestination(c *model.Channel, a *model.Account, otherChannel *model.Channel, other *model.Account) bool {
	one, two := carrierSettings(c, a), carrierSettings(otherChannel, other)
	// A supplier's options may say where and how its secrets are sent.
	return c.Protocol == otherChannel.Protocol && reflect.DeepEqual(one.dial.target, two.dial.target) && (one.supply == nil || one.sameWire(two))
}

func (g *Gateway) trySupplier(ctx context.Context, from *supply) error {
	opened, err := from.open(g.env.Network)
	if err != nil {
		return err
	}
	defer opened.Close()
	return opened.Connect(ctx)
}

func (g *Gateway) tryDialect(ctx context.Context, with *settings) error {
	twoForms, err := g.tryForm(ctx, with, false)
	first, refused := errors.AsType[*loginRefusal](err)
	if !refused || !twoForms {
		return err
	}
	_, err = g.tryForm(ctx, with, true)
	if second, refused := errors.AsType[*loginRefusal](err); refused && second.fault == protocol.LoginWrong {
		return first // One of the forms is bound to be wrong, so that says less.
	}
	return err
}

// tryForm tries one form of the login, and reports whether the protocol has another.
func (g *Gateway) tryForm(ctx context.Context, with *settings, otherForm bool) (twoForms bool, _ error) {
	conn, err := transport.Dial(ctx, g.env.Network, with.dial.target)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { transport.Abort(conn) })()
	dialect := with.wire.dialect
	x := trialLink{conn, socket.NewReader(conn, dialect), dialect, dialect.NewCodec(protocol.Client, with.wire.options, g.env.IDs)}
	code, err := x.request(&protocol.PDU{Kind: protocol.Login, Login: protocol.Credentials{
		Name: []byte(with.dial.login), Password: []byte(with.dial.password), Mode: with.dial.mode(with.connections - 1), OtherForm: otherForm,
	}})
	if err == nil && code != 0 {
		err = &loginRefusal{dialect.StatusName(protocol.Login, code), dialect.LoginFault(code)}
	}
	if err == nil {
		_ = conn.SetDeadline(time.Now().Add(trialLogout))
		_, _ = x.request(&protocol.PDU{Kind: protocol.Logout}) // The login has worked, however this ends.
	}
	return x.codec.Traits().TwoLoginForms, err
}

// trialLink is a connection outside any session.
type trialLink struct {
	conn    net.Conn
	reader  *socket.Reader
	dialect protocol.Dialect
	codec   protocol.Codec
}

// request returns the status of the response. It acknowledges nothing that the peer delivers, so that is delivered again.
func (x trialLink) request(pdu *protocol.PDU) (status uint32, _ error) {
	x.codec.Stamp(pdu, time.Now())
	frame, err := x.codec.Append(nil, pdu, time.Now())
	if err == nil {
		_, err = x.conn.Write(frame)
	}
	for err == nil {
		var frames []byte
		if frames, err = x.reader.Peek(); err != nil {
			break
		}
		length, _ := x.dialect.FrameLength(frames) // Peek has measured it.
		var answer protocol.PDU
		malformed := x.codec.Decode(frames[:length], &answer, time.Now())
		if x.reader.Discard(length); answer.Response && answer.Status != 0 {
			return answer.Status, nil
		} else if answer.Response {
			return 0, malformed
		}
	}
	return 0, fmt.Errorf("the peer gave no answer in this protocol: %w", err)
}
