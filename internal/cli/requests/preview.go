// Package requests shows the request that a supplier's channel would make.
package requests

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
)

// shortestSecret keeps a value such as a port's number from being masked wherever its digits stand.
const shortestSecret = 6

// Preview sends nothing. The request is made from masks in place of the secrets, so that no signature or encoding
// gives one away. referenced are the values that came from outside the configuration's file, and are masked too.
func Preview(ctx context.Context, channel *model.Channel, m *supplier.Message, referenced []string) (string, error) {
	if channel.Supplier == nil || channel.Supplier.Endpoint != supplier.URL {
		return "", fmt.Errorf("a channel of protocol %s makes no HTTP request", channel.Protocol)
	}
	given := &channel.Accounts[0]
	account := &supplier.Account{
		Address: given.Address, Login: given.Login, Password: supplier.Mask, Options: given.Options.(supplier.Options), BaseNumber: channel.BaseNumber,
	}
	if masker, ok := account.Options.(supplier.Masker); ok {
		account.Options = masker.Masked()
	}
	if given.PublicURL != "" {
		account.CallbackURL = given.PublicURL + model.CallbackPath + supplier.Mask
	}
	m.Medium, m.Receipt = channel.Media()[0], given.Traits.Reports != supplier.Nothing
	if m.Variables = []medium.Value{{Name: "code", Text: "123456"}}; !channel.NeedsTemplate(m.Medium) {
		m.Template = ""
	}
	request, err := channel.Supplier.New(account).(supplier.Previewer).Request(ctx, m)
	if err != nil {
		return "", err
	}
	var shown strings.Builder
	fmt.Fprintf(&shown, "%s %s\n", request.Method, request.URL)
	for _, name := range slices.Sorted(maps.Keys(request.Header)) {
		fmt.Fprintf(&shown, "%s: %s\n", name, request.Header.Get(name))
	}
	if request.Body != nil {
		shown.WriteString("\n")
		_, err = io.Copy(&shown, request.Body)
	}
	var masks []string
	for _, value := range referenced {
		if len(value) >= shortestSecret {
			masks = append(masks, value, supplier.Mask, url.QueryEscape(value), supplier.Mask)
		}
	}
	return strings.NewReplacer(masks...).Replace(shown.String()), err
}
