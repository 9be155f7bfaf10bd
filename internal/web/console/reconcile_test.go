package console_test

import "testing"

func TestAStatementIsCompared(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.Open("reconcile")
		s.choose("march.csv", "Message ID;Date;Parts;Amount\n<b>m1</b>;2001-03-01;2;1,234\n")
		s.Click("//button[.='Compare']")
		s.See("//section//p[contains(., 'name the decimal mark')]")
		s.Fill("//select[@name='decimal']", "comma")
		s.Click("//button[.='Compare']")
		s.See("//section[h2='Totals']//tr[td='Only theirs'][td='2']/td[starts-with(., '1.234 ')]")
		s.See("//section[h2='Differences']//td[.='<b>m1</b>']")
		s.Click("//button[.='Download all (CSV)']")
		s.See("//*[.='Done']")
		s.Click("//button[.='中文']")
		s.See("//button[.='对账']")
	})
}
