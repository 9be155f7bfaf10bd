package catalog

import (
	"context"
	"fmt"
	"strings"
)

// Signature is the name that a tenant puts in 【】 at one end of its texts.
type Signature struct {
	Tenant string `json:"tenant"`
	// Name has no brackets.
	Name string `json:"name"`
	Approval
}

// ApplyForSignature stores a tenant's application; the name may be in brackets.
// Repeating a call changes nothing, unless the signature was rejected.
func (c *Catalog) ApplyForSignature(ctx context.Context, tenant, name string) (Signature, error) {
	name = strings.TrimSuffix(strings.TrimPrefix(name, "【"), "】")
	if err := checkName("a signature", name); err != nil {
		return Signature{}, err
	}
	if strings.ContainsAny(name, "【】") {
		return Signature{}, fmt.Errorf("%w: a signature has no 【】 inside it", ErrInvalid)
	}
	act := Act{Who: c.tenantName(tenant), What: "signature.apply", Subject: c.subject(tenant, name)}
	return editOwn(ctx, c, act, signatureKind.name(tenant, name), func(old *Signature) (*Signature, error) {
		if old == nil && c.Tenant(tenant).count(signatureKind) >= MaxSignatures {
			return nil, c.refuse(tenant, errTooManySignatures)
		}
		if old != nil && old.State != Rejected {
			return old, nil
		}
		return &Signature{tenant, name, Approval{State: Pending, Applied: now()}}, nil
	})
}

// ReviewSignature approves or rejects a signature.
func (c *Catalog) ReviewSignature(ctx context.Context, who, tenant, name string, r Review) (Signature, error) {
	return review(ctx, c, who, signatureKind.name(tenant, name), r, (*Signature).decide)
}

// DeleteSignature removes a signature.
func (c *Catalog) DeleteSignature(ctx context.Context, who, tenant, name string) error {
	return c.remove(ctx, Act{Who: who, What: "signature.delete", Subject: c.subject(tenant, name)}, signatureKind.name(tenant, name))
}

// Signature returns one signature, in any state.
func (c *Catalog) Signature(ctx context.Context, tenant, name string) (Signature, error) {
	return get[Signature](ctx, c, signatureKind.name(tenant, name))
}

// Signatures lists a tenant's signatures by name; for "", every tenant's.
func (c *Catalog) Signatures(ctx context.Context, tenant string, q Query) (Page[Signature], error) {
	return list(ctx, c, under(signatureKind.within(tenant)), q, document[Signature])
}

func (t *Tenant) rememberSignature(name string, value []byte) error {
	signature, err := decode[Signature](value)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.signatures, name)
	if signature != nil {
		t.signatures[name] = signature.State == Approved
	}
	return nil
}

// MaySign reports whether a signature is approved for the tenant.
func (t *Tenant) MaySign(name string) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.signatures[name]
}
