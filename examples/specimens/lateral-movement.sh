#!/bin/bash
# Fires the signature lateral-movement. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
ssh -o BatchMode=yes deploy@app.corp.example true
