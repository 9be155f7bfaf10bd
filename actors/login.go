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

func (s *session) sendLogin(with *dialling, mode protocol.Mode) {
	t, try := s.turn, &s.dialler.login
	if try.firstRefusal == 0 {
		try.otherForm = s.account.loginForm.Load() == otherForm
	}
	login := t.newRequest(protocol.Login)
	login.Login = protocol.Credentials{
		Name: t.bytes(with.login), Password: t.bytes(string(with.password)), Mode: mode, OtherForm: try.otherForm,
	}
	s.sendControl(login)
}

func (s *session) loginAnswered(code uint32, malformed error) {
	switch {
	case code != 0:
		s.loginRefused(code)
	case malformed != nil:
		s.end(protocolError, fmt.Errorf("the answer to the login is unreadable: %w", malformed))
	default:
		form := usualForm
		if s.dialler.login.otherForm {
			form = otherForm
		}
		s.account.loginForm.Store(form)
		s.dialler.login = loginTry{}
		s.loggedIn()
		s.recovered()
		s.account.post(turnOver{s})
	}
}

// loginRefused tries the login's other form, if it may help, or else ends the session.
func (s *session) loginRefused(code uint32) {
	dialect, try := s.conn.dialect, &s.dialler.login
	blamesCredentials, guessed := dialect.LoginFault(code) == protocol.LoginWrong, s.account.loginForm.Load() == unknownForm
	switch {
	case try.firstRefusal == 0 && s.conn.codec.Traits().TwoLoginForms && (blamesCredentials || guessed):
		if !guessed { // A wrong guess is no fault to alert on.
			s.account.meters.Load().loginFailed(credentialsRefused)
		}
		*try = loginTry{otherForm: !try.otherForm, firstRefusal: code}
		s.hangUp()
		s.dial()
		return
	case try.firstRefusal != 0 && blamesCredentials:
		code = try.firstRefusal // One of the forms is bound to be wrong, so that says less.
	}
	s.end(reasonForRefusal(dialect, code), &loginRefusal{dialect.StatusName(protocol.Login, code), dialect.LoginFault(code)})
}
