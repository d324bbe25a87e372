#!/usr/bin/perl
# Shows the largest installed packages.
use strict;
use warnings;
exit 2 unless -d "/usr/lib/startup";
my %size;
if (open my $f, "<", "/var/lib/dpkg/status") {
    local $/ = "";
    while (<$f>) { $size{$1} = $2 if /^Package: (\S+).*?^Installed-Size: (\d+)/ms }
}
my @big = sort { $size{$b} <=> $size{$a} } keys %size;
print scalar(@big), " packages\n";
printf "%8d KiB %s\n", $size{$_}, $_ for splice @big, 0, 10;
