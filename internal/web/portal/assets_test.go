package portal_test

import (
	"testing"

	"github.com/shortwire-sms/shortwire/internal/web/ui/uitest"
)

func TestBothLanguagesHaveEveryStringAndNoFileNamesAnotherHost(t *testing.T) { uitest.CheckAssets(t) }
