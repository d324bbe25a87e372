#!/usr/bin/perl
# Counts the status codes in a sample access log.
use strict;
use warnings;
exit 2 unless -d "/usr/lib/startup";
my %count;
while (<DATA>) { $count{$1}++ if /" (\d{3}) / }
print "$_: $count{$_}\n" for sort keys %count;
__DATA__
192.0.2.4 - - [03/Mar/2025:10:00:01 +0000] "GET / HTTP/1.1" 200 512
192.0.2.9 - - [03/Mar/2025:10:00:07 +0000] "GET /logo.png HTTP/1.1" 404 90
198.51.100.3 - - [03/Mar/2025:10:01:12 +0000] "POST /login HTTP/1.1" 302 0
