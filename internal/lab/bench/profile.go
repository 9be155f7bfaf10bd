package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/pause"
)

// profileSeconds is the length of each file. A profile's length must be given at its
// start, when a row's is not known; pprof merges the files.
const profileSeconds = 2

// profile saves where the gateway's time goes, until ctx ends. It outlasts a restart.
func (r *rig) profile(ctx context.Context) error {
	var failure error
	saved := 0
	for ctx.Err() == nil {
		data, err := call(fmt.Sprintf("%s/debug/pprof/profile?seconds=%d", r.Admin, profileSeconds), "")
		if err != nil {
			failure = err
			_ = pause.For(ctx, 100*time.Millisecond) // The loop looks at ctx.
			continue
		}
		saved++
		file, err := os.CreateTemp(r.suite.Profiles, fmt.Sprintf("%s-%03d-*.prof", strings.ReplaceAll(r.suite.running, "/", "-"), saved))
		if err != nil {
			return err
		}
		_, err = file.Write(data)
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	if saved == 0 {
		return failure
	}
	return nil
}
