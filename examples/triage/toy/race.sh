#!/bin/bash
# Redeems one voucher twice, up to half a second apart: close enough only some of the time.
exec 3<>/dev/tcp/127.0.0.1/8080 4<>/dev/tcp/127.0.0.1/8080
echo REDEEM >&3
read -r -t "0.$((RANDOM % 6))01" <&4
echo REDEEM >&4
cat <&3
cat <&4
