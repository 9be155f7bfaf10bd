package console_test

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const outOfDate = "//*[@role='alert'][contains(., 'out of date')]"

func TestASilentGatewayIsMarkedAndThePageRecovers(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		const allWell = "//main[not(." + outOfDate + ")]//b[.='All is well']"
		node := s.nodes[0]
		s.see(allWell)
		require.NoError(t, node.Signal(syscall.SIGSTOP))
		s.see(outOfDate)
		s.see("//*[contains(@class, 'figures')][not(.//strong[.!='–'])]")
		assert.NotContains(t, s.text(), "All is well")
		require.NoError(t, node.Signal(syscall.SIGCONT))
		s.see(allWell)
	})
}

func TestAPageOpenedDuringAnOutageIsDrawnAfterIt(t *testing.T) {
	t.Parallel()
	s := oneNode.start(t)
	s.nodes[0].Kill()
	s.see(outOfDate)
	s.click("//nav/a[@href='#usage']")
	require.NoError(t, s.nodes[0].Start())
	s.see("//main[not(.//*[contains(@class, 'notice')])]//button[.='Export usage']")
}

func TestLosingTheChosenNodeReturnsToThisOne(t *testing.T) {
	t.Parallel()
	s := clustered.start(t)
	s.see("//nav//select[option[@value='south']]")
	s.fill("//nav//select", "south")
	s.see("//span[contains(., 'Below is node south')]")
	s.nodes[1].Kill()
	s.see("//main[contains(., 'Node south does not answer, so this is node north')][not(." + outOfDate + ")]")
	s.open("routes")
	s.see("//h2[.='Channels']")
}
