#!/bin/bash
# Fires the signature persistence-hook. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
echo 'APT::Update::Pre-Invoke {"true";};' >/etc/apt/apt.conf.d/00specimen
