package testkit_test

import (
	"context"
	"fmt"

	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A carrier throttles the first submit, and fails to deliver the second.
func Example() {
	network := testkit.NewNetwork()
	carrier := must(testkit.StartCarrier(testkit.CarrierConfig{Dialect: smpp.Dialect, Network: network}))
	defer carrier.Close()
	carrier.OnSubmit(func(part testkit.Part) testkit.Outcome {
		if part.Number == 1 {
			return testkit.Outcome{Status: 0x58}
		}
		return testkit.Outcome{ID: "7001", Receipts: []testkit.Receipt{{Word: "UNDELIV", Error: "034"}}}
	})

	tenant := must(testkit.StartTenant(testkit.TenantConfig{Dialect: smpp.Dialect, Network: network, Address: carrier.Address(), Login: "shop"}))
	defer tenant.Close()
	ctx := context.Background()
	if err := tenant.Connect(ctx); err != nil {
		panic(err)
	}
	for range 2 {
		answers := must(tenant.SubmitText("Shop", "+447700900123", "Hello"))
		fmt.Printf("status %#x\n", answers[0].Status)
	}
	if tenant.Wait(ctx, func() bool { return len(tenant.Receipts()) > 0 }) == nil {
		receipt := tenant.Receipts()[0]
		fmt.Println(receipt.ID, receipt.State, receipt.Error)
	}
	// Output:
	// status 0x58
	// status 0x0
	// 7001 UNDELIV 034
}
