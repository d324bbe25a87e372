#!/bin/bash
# Has the service call the reporter's own host.
exec 3<>/dev/tcp/target/8080
echo NOTIFY collab.reporter.example >&3
cat <&3
