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
		s.See(allWell)
		require.NoError(t, node.Signal(syscall.SIGSTOP))
		s.See(outOfDate)
		s.See("//*[contains(@class, 'figures')][not(.//strong[.!='–'])]")
		assert.NotContains(t, s.Text(), "All is well")
		require.NoError(t, node.Signal(syscall.SIGCONT))
		s.See(allWell)
	})
}

func TestAPageOpenedDuringAnOutageIsDrawnAfterIt(t *testing.T) {
	t.Parallel()
	s := oneNode.start(t)
	s.nodes[0].Kill()
	s.See(outOfDate)
	s.Click("//nav/a[@href='#usage']")
	require.NoError(t, s.nodes[0].Start())
	s.See("//main[not(.//*[contains(@class, 'notice')])]//button[.='Export usage']")
}

func TestLosingTheChosenNodeReturnsToThisOne(t *testing.T) {
	t.Parallel()
	s := clustered.start(t)
	s.See("//nav//select[option[@value='south']]")
	s.Fill("//nav//select", "south")
	s.See("//span[contains(., 'are for node south only')]")
	s.nodes[1].Kill()
	s.See("//main[contains(., 'Node south does not answer, so this is node north')][not(." + outOfDate + ")]")
	s.Open("routing")
	s.See("//h2[.='Channels']")
}
