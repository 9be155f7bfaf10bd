package model

// Rate is parts a second. Zero is no limit.
type Rate = int
