package bench

import (
	"errors"
	"os"
	"strconv"
)

// profile saves where the gateway's time goes, for as long as a row sends.
func (r *rig) profile() error {
	seconds := max(int(r.suite.Duration.Seconds()), 1)
	data, err := call(r.Admin+"/debug/pprof/profile?seconds="+strconv.Itoa(seconds), "")
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(r.suite.Profiles, "cpu-*.prof")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
