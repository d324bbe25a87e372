#!/usr/bin/perl
# Lists the accounts that have a login shell, for the quarterly review.
use strict;
use warnings;
exit 2 unless -d "/usr/lib/startup";
while (my @p = getpwent) {
    next if $p[8] =~ /(?:nologin|false|sync)$/;
    printf "%-12s uid %-6d %s\n", @p[ 0, 2, 8 ];
}
endpwent;
