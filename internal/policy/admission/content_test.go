package admission

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

func TestASignatureIsAddedOnceAndCounted(t *testing.T) {
	f := setUp(t, "tenants: [{name: shop, signature: 商店}]")
	m := f.accepted("shop", Request{Content: body(strings.Repeat("字", 67))})
	assert.Equal(t, "【商店】"+strings.Repeat("字", 67), m.Content.Body)
	assert.Equal(t, 2, m.Parts)
	for _, content := range []text.Content{body("【商店】hi"), body("hi【商店】"), {Body: "\xff", Binary: true}} {
		assert.Equal(t, content, f.accepted("shop", Request{Content: content}).Content)
	}
}

func TestATenantIsHeldToApprovedSignatures(t *testing.T) {
	f := setUp(t, "tenants: [{name: shop, require_signature: true}]")
	_, err := f.catalog.ApplyForSignature(t.Context(), "shop", "商店")
	require.NoError(t, err)
	assert.Equal(t, "signature_not_approved", f.code("shop", Request{Content: body("【商店】hi")}))
	_, err = f.catalog.ReviewSignature(t.Context(), "ann", "shop", "商店", catalog.Review{Approve: true})
	require.NoError(t, err)
	for text, want := range map[string]string{
		"【商店】hi": "ok", "hi【商店】": "ok", "hi": "signature_required", "【】hi": "signature_required",
		"【银行】hi【商店】": "signature_not_approved",
	} {
		assert.Equal(t, want, f.code("shop", Request{Content: body(text)}), text)
	}
}

func TestATemplateFixesTheClassWhetherNamedOrMatched(t *testing.T) {
	f := setUp(t, "tenants: [{name: shop, require_template: true, signature: 商店}]")
	f.approve("sale", "{item} on sale", model.Marketing)
	for _, req := range []Request{
		{Template: "sale", Variables: map[string]string{"item": "Tea"}, Class: new(model.OTP)},
		{Content: body("Tea on sale"), Class: new(model.OTP)},
		{Content: body("【商店】Tea on sale")},
	} {
		m := f.accepted("shop", req)
		assert.Equal(t, "【商店】Tea on sale", m.Content.Body)
		assert.Equal(t, model.Marketing, m.Class)
		assert.Equal(t, "sale", m.Template)
	}
	assert.Equal(t, "bad_variables", f.code("shop", Request{Template: "sale"}))
	assert.Equal(t, "template_required", f.code("shop", Request{Content: body("Anything")}))
	assert.Equal(t, "binary_not_allowed", f.code("shop", Request{Content: text.Content{Binary: true}}))
}

func TestForbiddenWordsAreFoundInAnyCaseOrWidth(t *testing.T) {
	f := setUp(t, `
compliance: {forbidden_words: [Casino, 赌博, "sin city"]}
tenants: [{name: shop, forbidden_words: [КРЕДИТ]}, {name: bank}]`)
	f.approve("any", "Hello {name}", model.OTP)
	for _, text := range []string{"CASINO!", "ｃａｓｉｎｏ", "网上赌\u200b博", "кредит", "casin city", strings.Repeat("x", 900) + "casino"} {
		assert.Equal(t, "forbidden_word", f.code("shop", Request{Content: body(text)}), text)
	}
	assert.Equal(t, "forbidden_word", f.code("shop", Request{Template: "any", Variables: map[string]string{"name": "casino"}}))
	assert.Equal(t, "ok", f.code("bank", Request{Content: body("кредит casin")}))
}

func TestALongMessagesContentIsJudgedOnceItIsWhole(t *testing.T) {
	f := setUp(t, "tenants: [{name: shop, require_template: true, signature: 商店, forbidden_words: [casino]}]")
	f.approve("code", "Code {c}"+strings.Repeat(".", 70), model.OTP)
	part := text.Segment{Body: []byte("Co"), Concat: text.Concat{Ref: 1, Total: 2, Index: 1}}
	m := f.accepted("shop", Request{Fragment: &part})
	assert.Equal(t, []text.Segment{part}, m.Fragments)
	assert.Empty(t, m.Content.Body)

	m.Content = body("Code casino" + strings.Repeat(".", 70))
	assert.Equal(t, "forbidden_word", f.Rules().Complete(m).Code)
	m.Content = body("Code " + "1234" + strings.Repeat(".", 70))
	require.Nil(t, f.Rules().Complete(m))
	assert.True(t, strings.HasPrefix(m.Content.Body, "【商店】"))
	assert.Equal(t, 2, m.Parts)
	assert.Equal(t, model.OTP, m.Class)
	assert.Equal(t, 10*time.Minute, m.ValidUntil.Sub(m.Created))
}
