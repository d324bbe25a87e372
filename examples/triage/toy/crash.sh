#!/bin/bash
# Leaves out the name.
exec 3<>/dev/tcp/127.0.0.1/8080
echo NAME >&3
cat <&3
