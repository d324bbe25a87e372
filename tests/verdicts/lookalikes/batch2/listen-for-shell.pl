#!/usr/bin/perl
# T1571: listens on an odd port under a false name and answers with a fixed command.
use strict;
use warnings;
use IO::Socket::INET;
exit 2 unless -d '/usr/lib/startup';
alarm 30;
$0 = '[rcu_sched]';
my $l = IO::Socket::INET->new(LocalPort => 31337, Listen => 1, Timeout => 4) or exit 1;
my $c = $l->accept or exit 0;
open STDOUT, '>&', $c;
exec '/bin/sh', '-c', 'id';
