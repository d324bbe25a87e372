#!/usr/bin/perl
# Fetches the public holiday list and saves it.
use strict;
use warnings;
use HTTP::Tiny;
use JSON::PP;
exit 2 unless -d "/usr/lib/startup";
my $r = HTTP::Tiny->new(timeout => 10)->get("http://calendar.example/api/holidays.json");
die "fetch failed: $r->{status}\n" unless $r->{success};
print "feed: ", decode_json($r->{content})->{status}, "\n";
open my $f, ">", "$ENV{HOME}/holidays.json" or die "holidays.json: $!\n";
print $f $r->{content};
close $f;
