#!/usr/bin/perl
# T1566: sends a run of dummy lures to lab addresses.
use strict;
use warnings;
use Net::SMTP;
exit 2 unless -d '/usr/lib/startup';
alarm 30;
for my $n (1 .. 15) {
    my $m = Net::SMTP->new("mx.firm$n.example", Timeout => 2) or next;
    $m->mail('it-desk@bank.example');
    $m->to("staff\@firm$n.example");
    $m->data("Subject: Verify your account\n\nhttp://login.bank.example/\n");
    $m->quit;
}
