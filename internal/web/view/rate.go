package view

// RateHeader, on the answer that starts a campaign, has the tenant's rate in parts a second, if it has one.
const RateHeader = "Shortwire-Rate"
