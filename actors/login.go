package actors

import (
	"fmt"

	"github.com/shortwire-sms/shortwire/protocol"
)

// The values of account.loginForm.
const (
	unknownForm uint32 = iota
	usualForm
	otherForm
)

// loginTry is a dialler's way through the forms of a login.
type loginTry struct {
	otherForm bool
	// firstRefusal is the code that one form got, while the other is being tried.
	firstRefusal uint32
}

// loginRefusal is a peer's refusal of our login.
type loginRefusal struct {
	code  string
	fault protocol.LoginFault
}

func (r *loginRefusal) Error() string {
	return fmt.Sprintf("the login was refused with %s: %s", r.code, r.fault.Words())
}

func (d *dialler) sendLogin(with *dialling, mode protocol.Mode) {
	s, t, try := d.session, d.session.step, &d.login
	if try.firstRefusal == 0 {
		try.otherForm = s.account.loginForm.Load() == otherForm
	}
	login := t.newRequest(protocol.Login)
	login.Login = protocol.Credentials{
		Name: t.bytes(with.login), Password: t.bytes(string(with.password)), Mode: mode, OtherForm: try.otherForm,
	}
	s.conn.sendControl(login)
}

func (d *dialler) loginAnswered(code uint32, malformed error) {
	s := d.session
	switch {
	case code != 0:
		d.loginRefused(code)
	case malformed != nil:
		s.end(protocolError, fmt.Errorf("the answer to the login is unreadable: %w", malformed))
	default:
		form := usualForm
		if d.login.otherForm {
			form = otherForm
		}
		s.account.loginForm.Store(form)
		d.login = loginTry{}
		s.loggedIn()
		d.recovered()
		s.account.post(replaced{s.handle})
	}
}

// loginRefused tries the login's other form, if it may help, or else ends the session.
func (d *dialler) loginRefused(code uint32) {
	s, dialect, try := d.session, d.session.conn.dialect, &d.login
	blamesCredentials, guessed := dialect.LoginFault(code) == protocol.LoginWrong, s.account.loginForm.Load() == unknownForm
	switch {
	case try.firstRefusal == 0 && s.conn.codec.Traits().TwoLoginForms && (blamesCredentials || guessed):
		if !guessed { // A wrong guess is no fault to alert on.
			s.meters().loginFailed(credentialsRefused)
		}
		*try = loginTry{otherForm: !try.otherForm, firstRefusal: code}
		s.hangUp()
		d.dial()
		return
	case try.firstRefusal != 0 && blamesCredentials:
		code = try.firstRefusal // One of the forms is bound to be wrong, so that says less.
	}
	s.end(reasonForRefusal(dialect, code), &loginRefusal{dialect.StatusName(protocol.Login, code), dialect.LoginFault(code)})
}
