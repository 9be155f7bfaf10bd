# An SMS centre on Net::SMPP. It reports each submit delivered, then has the
# phone answer with the text that it got. It prints the responses to both.
use strict;
use warnings;
use Net::SMPP;

$| = 1;
my ($host, $port) = split /:/, $ARGV[0];
my $server = Net::SMPP->new_listen($host, port => $port, LocalAddr => $host, timeout => 60) or die "listen: $!";
print "listening\n";
my $link = $server->accept or die "accept: $!";

while (my $pdu = $link->read_pdu) {
    my @seq = (seq => $pdu->{seq});
    if ($pdu->{cmd} == Net::SMPP::CMD_bind_transceiver) {
        my $known = $pdu->{system_id} eq 'up' && $pdu->{password} eq 'secret';
        $link->bind_transceiver_resp(@seq, system_id => 'perl', status => $known ? 0 : 0x0e);
    } elsif ($pdu->{cmd} == Net::SMPP::CMD_submit_sm) {
        my $id = "perl$pdu->{seq}";
        $link->submit_sm_resp(@seq, message_id => $id);
        my @back = (
            async => 1, destination_addr => $pdu->{source_addr},
            source_addr => $pdu->{destination_addr}, source_addr_ton => $pdu->{dest_addr_ton}, source_addr_npi => 1,
        );
        $link->deliver_sm(@back, esm_class => 4, short_message =>
            "id:$id sub:001 dlvrd:001 submit date:2701011200 done date:2701011201 stat:DELIVRD err:000 text:")
            if $pdu->{registered_delivery} & 1;
        $link->deliver_sm(@back, data_coding => $pdu->{data_coding}, short_message => $pdu->{short_message});
    } elsif ($pdu->{cmd} == Net::SMPP::CMD_deliver_sm_resp) {
        print "deliver_sm_resp $pdu->{status}\n";
    } elsif ($pdu->{cmd} == Net::SMPP::CMD_enquire_link) {
        $link->enquire_link_resp(@seq);
    } elsif ($pdu->{cmd} == Net::SMPP::CMD_unbind) {
        $link->unbind_resp(@seq);
    }
}
