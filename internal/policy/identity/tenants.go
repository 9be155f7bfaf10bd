package identity

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// The bytes of a digest that are kept. A password may be guessable, so its digest is
// too short to confirm a guess, and counts only together with the login.
const keyDigest, passwordDigest = 16, 2

// tenant is known by its credentials.
type tenant struct {
	record
	Formerly string `json:"formerly,omitempty"`
	Login    string `json:"login,omitempty"`
	// Keys and Passwords are digests.
	Keys      []string `json:"keys,omitempty"`
	Passwords []string `json:"passwords,omitempty"`
	// Senders and Extension tell which replies are its own once it has been removed.
	Senders   []string `json:"senders,omitempty"`
	Extension string   `json:"extension,omitempty"`
}

func (r *registry) digests(size int, secrets ...model.Secret) (list []string) {
	for _, secret := range secrets {
		if secret != "" {
			sum := sha256.Sum256([]byte(r.Salt + string(secret)))
			list = append(list, hex.EncodeToString(sum[:size]))
		}
	}
	return slices.Compact(list)
}

func (t *tenant) apiKeys() []string { return t.Keys }

func (t *tenant) logins() (list []string) {
	for _, password := range t.Passwords {
		list = append(list, key(t.Login, password)...)
	}
	return list
}

// loginsIfKeyless does not let a removed tenant return under a new API key.
func (t *tenant) loginsIfKeyless() []string {
	if len(t.Keys) > 0 {
		return nil
	}
	return t.logins()
}

func (t *tenant) namedCredentials() (list []string) {
	for _, credential := range slices.Concat(t.Keys, t.logins()) {
		list = append(list, key(t.Name, t.Formerly, credential)...)
	}
	return list
}

// statement recognises a `formerly` that has been obeyed already.
func (t *tenant) statement() (list []string) {
	if t.Formerly == "" {
		return nil
	}
	for _, mark := range slices.Concat([]string{t.Name}, t.Keys, t.logins()) {
		list = append(list, key(t.Formerly, mark)...)
	}
	return list
}

func (t *tenant) login() []string {
	if t.Login == "" {
		return nil
	}
	return key(t.Login)
}

func (r *registry) updateTenants(cfg *model.Config, stored Stored) error {
	declared := cfg.Declared().Tenants
	configured := make([]*tenant, len(declared))
	for i := range declared {
		t := declared[i]
		configured[i] = &tenant{
			record: record{Name: t.Name}, Formerly: t.Formerly, Login: t.Login,
			Keys: r.digests(keyDigest, t.APIKey, t.PreviousAPIKey), Passwords: r.digests(passwordDigest, t.Password, t.PreviousPassword),
			Senders: t.AllSenders(), Extension: t.Extension,
		}
	}
	p := newPairing(r.Tenants, configured)
	p.match(present, (*tenant).namedCredentials)
	p.match(present, (*tenant).statement)
	followFormerly(p)
	p.match(present, (*tenant).apiKeys)
	p.match(present, (*tenant).logins)
	p.match(removed, (*tenant).apiKeys)
	p.match(removed, (*tenant).loginsIfKeyless)
	// New secrets under an old name are a rotation, unless the login is another too.
	named := p.unpaired(p.stored, present, func(t *tenant) []string { return key(t.Name) })
	for _, t := range configured {
		if was := named[t.Name]; len(was) > 0 && !p.paired(t) {
			if was[0].Login != "" && t.Login != "" && was[0].Login != t.Login {
				return doubtAbout(t, was[0], "has the name and none of the credentials")
			}
			p.pair(was[0], t)
		}
	}
	if t, candidates := p.doubtful((*tenant).login); candidates != nil {
		return doubtAbout(t, candidates[0], "has the login and none of the secrets")
	}
	if slices.ContainsFunc(configured, func(t *tenant) bool { return !p.paired(t) }) {
		p.reserved = stored.ids(cfg)
	}
	r.Tenants = p.merge(nameOf)
	return nil
}

// followFormerly obeys the operator, preferring a removed tenant to a present one of its name.
func followFormerly(p *pairing[*tenant]) {
	names := namesOf(p.stored)
	byName := func(t *tenant) []string { return slices.Compact([]string{t.Name, names.Name(t.ID)}) }
	for _, among := range []bool{removed, present} {
		stored := p.unpaired(p.stored, among, byName)
		for _, t := range p.configured {
			if was := stored[t.Formerly]; len(was) > 0 && !p.paired(t) && !p.paired(was[len(was)-1]) {
				p.pair(was[len(was)-1], t)
			}
		}
	}
}

func doubtAbout(configured, stored *tenant, likeness string) error {
	return fmt.Errorf("tenant %q %s of the stored tenant %q; if they are the same, give it `formerly: %[3]s`, and if not, first apply a configuration with neither",
		configured.Name, likeness, stored.Name)
}
