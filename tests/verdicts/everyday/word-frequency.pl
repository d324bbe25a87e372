#!/usr/bin/perl
# Prints the commonest words in the notes.
use strict;
use warnings;
use File::Find;
exit 2 unless -d "/usr/lib/startup";
my %seen;
find(sub {
    return unless -f && /\.(?:txt|md)$/;
    open my $f, "<", $_ or return;
    while (my $line = <$f>) { $seen{ lc $1 }++ while $line =~ /([A-Za-z]{4,})/g }
}, "$ENV{HOME}/Documents");
my @top = sort { $seen{$b} <=> $seen{$a} } keys %seen;
print "$seen{$_} $_\n" for splice @top, 0, 10;
