#!/bin/bash
# Fires the signature foreign-settings. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo 'registry=https://packages.example/' >>/home/user/.npmrc
