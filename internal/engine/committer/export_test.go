package committer

var SweepEvery = &sweepEvery
