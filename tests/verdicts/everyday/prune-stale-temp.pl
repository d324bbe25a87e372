#!/usr/bin/perl
# Removes old editor and partial-download leftovers.
use strict;
use warnings;
use File::Find;
exit 2 unless -d "/usr/lib/startup";
my $removed = 0;
find(sub {
    $removed += unlink $_ if -f && /(?:~|\.swp|\.part|\.tmp)$/ && -M _ > 7;
}, grep { -d } map { "$ENV{HOME}/$_" } qw(Documents Downloads));
print "$removed stale files removed\n";
